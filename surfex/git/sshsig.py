"""SSH signatures, as OpenSSH's PROTOCOL.sshsig and PROTOCOL.u2f lay them out.

Whatever is malformed or does not verify raises `ValueError`.
"""

import hashlib
from base64 import b64encode
from dataclasses import dataclass
from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils

from surfex.git.sshkeys import decode, key_blob, key_fields, key_text, pack, unpack

NAMESPACE = "git"

_MAGIC = b"SSHSIG"
_VERSION = (1).to_bytes(4)
_BEGIN = b"-----BEGIN SSH SIGNATURE-----"
_END = b"-----END SSH SIGNATURE-----"
_LINE_LENGTH = 70

_RSA_BITS = range(1024, 16384 + 1)  # OpenSSH's own bounds
_RSA_HASHES = {b"rsa-sha2-256": hashes.SHA256(), b"rsa-sha2-512": hashes.SHA512()}
_CURVES = {
    b"nistp256": (ec.SECP256R1(), hashes.SHA256()),
    b"nistp384": (ec.SECP384R1(), hashes.SHA384()),
    b"nistp521": (ec.SECP521R1(), hashes.SHA512()),
}


def signed_data(message: bytes, hash: str = "sha512", namespace: str = NAMESPACE) -> bytes:
    """What the key signs in place of the message."""
    digest = hashlib.new(hash, message).digest()
    return _MAGIC + pack(namespace.encode(), b"", hash.encode(), digest)


@dataclass(frozen=True)
class Signature:
    key: str
    value: bytes  # the algorithm's name, then its own fields
    hash: str = "sha512"
    namespace: str = NAMESPACE

    @classmethod
    def parse(cls, armoured: bytes) -> "Signature":
        lines = armoured.removesuffix(b"\n").split(b"\n")
        if (lines[0], lines[-1]) != (_BEGIN, _END):
            raise ValueError("it is not an SSH signature")
        blob = decode(b"".join(lines[1:-1]))
        if not blob.startswith(_MAGIC + _VERSION):
            raise ValueError("it is not an SSH signature of version 1")
        (key, namespace, reserved, hash, value), rest = unpack(blob[len(_MAGIC + _VERSION) :], 5)
        if reserved or rest or hash not in (b"sha256", b"sha512"):
            raise ValueError("it has a field that is not understood")
        return cls(key_text(key), value, hash.decode(), namespace.decode(errors="replace"))

    def armoured(self) -> bytes:
        fields = pack(
            key_blob(self.key), self.namespace.encode(), b"", self.hash.encode(), self.value
        )
        encoded = b64encode(_MAGIC + _VERSION + fields)
        lines = [encoded[at : at + _LINE_LENGTH] for at in range(0, len(encoded), _LINE_LENGTH)]
        return b"\n".join((_BEGIN, *lines, _END, b""))


def verify(armoured: bytes, message: bytes, namespace: str = NAMESPACE) -> str:
    """The key that signed the message."""
    signature = Signature.parse(armoured)
    if signature.namespace != namespace:
        raise ValueError(f"its namespace is not `{namespace}`")
    try:
        _check(signature, signed_data(message, signature.hash, namespace))
    except InvalidSignature:
        raise ValueError("it does not match what it signs") from None
    return signature.key


@lru_cache(maxsize=2**16)  # `ci` and `push` each read a recording several times
def _check(signature: Signature, data: bytes) -> None:
    type, fields = key_fields(key_blob(signature.key))
    (algorithm, value), rest = unpack(signature.value, 2)
    on_hardware = type.startswith("sk-")
    if len(rest) != (5 if on_hardware else 0):
        raise ValueError("it has a field that is not understood")
    if algorithm not in (_RSA_HASHES if type == "ssh-rsa" else (type.encode(),)):
        raise ValueError("its algorithm does not suit its key")
    if on_hardware:  # the token also signs its application, flags and counter
        data = hashlib.sha256(fields.pop()).digest() + rest + hashlib.sha256(data).digest()
    if type == "ssh-rsa":
        _check_rsa(fields, algorithm, value, data)
    elif "ecdsa" in type:
        _check_ecdsa(fields, type, value, data)
    else:
        _check_ed25519(fields[0], value, data)


def _check_ed25519(point: bytes, value: bytes, data: bytes) -> None:
    # This is zero just for the points of order 1, 2, 4 and 8, such as a key of all zeros.
    y = int.from_bytes(point[:32], "little") % 2**255
    if y * (y**2 - 1) * (121666 * (2 * y**2 - 1) - 121665 * y**4) % (2**255 - 19) == 0:
        raise ValueError("its key is one that anyone can sign with")
    ed25519.Ed25519PublicKey.from_public_bytes(point).verify(value, data)


def _check_rsa(fields: list[bytes], algorithm: bytes, value: bytes, data: bytes) -> None:
    exponent, modulus = map(int.from_bytes, fields)
    if modulus.bit_length() not in _RSA_BITS:
        raise ValueError(f"its RSA key has {modulus.bit_length()} bits")
    key = rsa.RSAPublicNumbers(exponent, modulus).public_key()
    padded = value.rjust((key.key_size + 7) // 8, b"\0")  # some agents drop leading zeros
    key.verify(padded, data, padding.PKCS1v15(), _RSA_HASHES[algorithm])


def _check_ecdsa(fields: list[bytes], type: str, value: bytes, data: bytes) -> None:
    name, point = fields
    numbers, rest = unpack(value, 2)
    if rest or name not in _CURVES or name.decode() not in type:
        raise ValueError("it has a field that is not understood")
    curve, hash = _CURVES[name]
    key = ec.EllipticCurvePublicKey.from_encoded_point(curve, point)
    key.verify(utils.encode_dss_signature(*map(int.from_bytes, numbers)), data, ec.ECDSA(hash))
