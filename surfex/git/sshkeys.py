"""SSH public keys, passed around as OpenSSH writes them: "TYPE BASE64".

Whatever is malformed raises `ValueError`.
"""

import hashlib
from base64 import b64decode, b64encode
from contextlib import suppress

# How many fields follow the type in a public key.
_KEY_FIELDS = {
    "ssh-ed25519": 1,
    "ssh-rsa": 2,
    "ecdsa-sha2-nistp256": 2,
    "ecdsa-sha2-nistp384": 2,
    "ecdsa-sha2-nistp521": 2,
    "sk-ssh-ed25519@openssh.com": 2,
    "sk-ecdsa-sha2-nistp256@openssh.com": 3,
}
_CERTIFIED = {
    type.removesuffix("@openssh.com") + "-cert-v01@openssh.com": type for type in _KEY_FIELDS
}


def decode(encoded: bytes) -> bytes:
    """Base64 as strictly as OpenSSH reads it: each value has one spelling."""
    with suppress(ValueError):
        if b64encode(data := b64decode(encoded)) == encoded:
            return data
    raise ValueError("it is not valid base64")


def pack(*fields: bytes) -> bytes:
    return b"".join(len(field).to_bytes(4) + field for field in fields)


def unpack(data: bytes, count: int) -> tuple[list[bytes], bytes]:
    """The first `count` length-prefixed fields, and what follows them."""
    fields, start = [], 0
    for _ in range(count):
        end = start + 4 + int.from_bytes(data[start : start + 4])
        if end > len(data):
            raise ValueError("it is cut short")
        fields.append(data[start + 4 : end])
        start = end
    return fields, data[start:]


def key_fields(blob: bytes) -> tuple[str, list[bytes]]:
    """The type and fields of a key. A certificate stands for the key that it certifies."""
    (name,), rest = unpack(blob, 1)
    type = name.decode(errors="replace")
    if type in _CERTIFIED:
        (_nonce, *fields), _ = unpack(rest, 1 + _KEY_FIELDS[_CERTIFIED[type]])
        return _CERTIFIED[type], fields
    if type not in _KEY_FIELDS:
        raise ValueError(f"keys of type {type[:40]!r} are not supported")
    fields, rest = unpack(rest, _KEY_FIELDS[type])
    if rest:
        raise ValueError("bytes follow the key")
    return type, fields


def key_text(blob: bytes) -> str:
    type, fields = key_fields(blob)
    return f"{type} {b64encode(pack(type.encode(), *fields)).decode()}"


def key_blob(key: str) -> bytes:
    return decode(key.split()[1].encode())


def parse_key(line: str) -> str:
    """The key in "TYPE BASE64 [COMMENT]"."""
    words = line.split()
    if len(words) < 2:
        raise ValueError("it has no key")
    blob = key_blob(line)
    if not blob.startswith(pack(words[0].encode())):
        raise ValueError("the key is not of the type that is written before it")
    return key_text(blob)


def fingerprint(key: str) -> str:
    """As `ssh-keygen -l` prints it."""
    return "SHA256:" + b64encode(hashlib.sha256(key_blob(key)).digest()).decode().rstrip("=")
