"""How content becomes a version. Logs hold versions, so this never changes within a scheme."""

from hashlib import sha256

SCHEME = 1


def digest(*texts: str) -> str:
    """A 64-bit hash of the texts, in order."""
    data = "\0".join((str(SCHEME), *texts)).encode("utf-8", "surrogatepass")
    return sha256(data).hexdigest()[:16]
