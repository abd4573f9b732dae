"""Our verdicts beside those of ssh-keygen."""

import subprocess
from dataclasses import replace
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils

from surfex.git import sshkeys, sshsig
from surfex.git.sshkeys import pack
from tests.git.storage import make_key

MESSAGE = b"what was signed\n"


def signed(key, *options):
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", key, *options]
    return subprocess.check_output(command, input=MESSAGE)


def signed_as_a_token_would(type):
    """A software key stands in for the hardware; ssh-keygen checks the layout."""
    application, flags_and_counter = b"ssh:", b"\1\0\0\0\7"
    inner = sha256(sshsig.signed_data(MESSAGE)).digest()
    data = sha256(application).digest() + flags_and_counter + inner
    if b"ecdsa" in type:
        key = ec.generate_private_key(ec.SECP256R1())
        form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        fields = b"nistp256", key.public_key().public_bytes(*form)
        numbers = utils.decode_dss_signature(key.sign(data, ec.ECDSA(hashes.SHA256())))
        value = pack(*(number.to_bytes(number.bit_length() // 8 + 1) for number in numbers))
    else:
        key = ed25519.Ed25519PrivateKey.generate()
        fields, value = (key.public_key().public_bytes_raw(),), key.sign(data)
    public = sshkeys.key_text(pack(type, *fields, application))
    return sshsig.Signature(public, pack(type, value) + flags_and_counter)


def assert_verifies_only_its_message(signature, public):
    assert sshsig.verify(signature, MESSAGE) == public
    with pytest.raises(ValueError, match="does not match"):
        sshsig.verify(signature, MESSAGE + b"!")
    with pytest.raises(ValueError, match="its namespace is not"):
        sshsig.verify(signature, MESSAGE, "file")


@pytest.mark.parametrize(
    "type", ["ed25519", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521", "rsa -b 1024"]
)
def test_what_ssh_keygen_signs_verifies_with_or_without_a_certificate(home, type):
    public = make_key(home / "key", "-t", *type.split())
    signature = signed(home / "key")
    assert sshsig.Signature.parse(signature).armoured() == signature
    assert_verifies_only_its_message(signature, public)
    assert_verifies_only_its_message(signed(home / "key", "-O", "hashalg=sha256"), public)
    subprocess.run(["ssh-keygen", "-qs", home / "key", "-I", "me", home / "key.pub"], check=True)
    assert_verifies_only_its_message(signed(home / "key-cert.pub"), public)


@pytest.mark.parametrize("type", [b"sk-ssh-ed25519", b"sk-ecdsa-sha2-nistp256"])
def test_a_hardware_keys_signature_verifies_and_covers_its_counter(home, type):
    signature = signed_as_a_token_would(type + b"@openssh.com")
    (home / "sig").write_bytes(signature.armoured())
    command = ["ssh-keygen", "-Y", "check-novalidate", "-n", "git", "-s", home / "sig"]
    said = subprocess.check_output(command, input=MESSAGE).decode()
    assert sshkeys.fingerprint(signature.key) in said
    assert_verifies_only_its_message(signature.armoured(), signature.key)
    with pytest.raises(ValueError, match="does not match"):
        sshsig.verify(replace(signature, value=signature.value[:-1] + b"\0").armoured(), MESSAGE)


def test_an_rsa_signature_that_claims_sha1_is_refused(home):
    make_key(home / "key", "-t", "rsa", "-b", "1024")
    signature = sshsig.Signature.parse(signed(home / "key"))
    weak = signature.value.replace(pack(b"rsa-sha2-512"), pack(b"ssh-rsa"))
    with pytest.raises(ValueError, match="does not suit its key"):
        sshsig.verify(replace(signature, value=weak).armoured(), MESSAGE)


@pytest.mark.parametrize(
    "point",
    [
        "00" * 32,
        "01" + "00" * 31,
        "ec" + "ff" * 30 + "7f",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
    ],
)
def test_an_ed25519_key_of_small_order_is_refused(point):
    key = sshkeys.key_text(pack(b"ssh-ed25519", bytes.fromhex(point)))
    with pytest.raises(ValueError, match="anyone can sign"):
        sshsig.verify(sshsig.Signature(key, pack(b"ssh-ed25519", bytes(64))).armoured(), MESSAGE)
