"""The key that signs: the one that git signs commits with, or else one that Surfex makes."""

import os
import subprocess
import tempfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from surfex import progress
from surfex.git import sshkeys, sshsig
from surfex.git.repo import Repo, complaint
from surfex.git.sshsig import NAMESPACE, Signature
from surfex.model.errors import SurfexError

_PRIVATE_HEADER = "-----BEGIN OPENSSH PRIVATE KEY-----"


class SigningKey(Protocol):
    public: str

    def sign(self, message: bytes, namespace: str = NAMESPACE) -> bytes:
        """An armoured signature, for `sshsig.verify`."""


def signing_key(repo: Repo, create: bool = False) -> SigningKey:
    if repo.ask("config", "gpg.format") == "ssh" and (key := repo.ask("config", "user.signingkey")):
        return _UsersKey(repo, key)
    path = generated_key_path()
    if create and not os.path.exists(path):
        _generate(path)
    return _GeneratedKey(path)


def generated_key_path() -> Path:
    folder = Path(os.getenv("XDG_CONFIG_HOME", ""))
    return (folder if folder.is_absolute() else Path.home() / ".config") / "surfex" / "id_ed25519"


def _generate(path: Path) -> None:
    text = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.OpenSSH,
        serialization.NoEncryption(),
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as file:  # mode 0600
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
            with suppress(FileExistsError):  # a link never replaces a key that won the race
                os.link(file.name, path)
    except OSError as error:
        raise SurfexError(
            f"cannot make a signing key at {path}: {error.strerror}; "
            "set XDG_CONFIG_HOME to a folder that you can write"
        ) from None


class _GeneratedKey:
    def __init__(self, path: Path) -> None:
        self._key = _load(path)
        blob = sshkeys.pack(b"ssh-ed25519", self._key.public_key().public_bytes_raw())
        self.public = sshkeys.key_text(blob)

    def sign(self, message: bytes, namespace: str = NAMESPACE) -> bytes:
        value = self._key.sign(sshsig.signed_data(message, namespace=namespace))
        value = sshkeys.pack(b"ssh-ed25519", value)
        return Signature(self.public, value, namespace=namespace).armoured()


def _load(path: Path) -> Ed25519PrivateKey:
    try:
        text = path.read_bytes()
    except FileNotFoundError:
        raise SurfexError("you have no signing key yet: run `git surfex init`") from None
    except OSError as error:
        raise SurfexError(f"cannot read the signing key {path}: {error.strerror}") from None
    with suppress(ValueError, TypeError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_ssh_private_key(text, None), Ed25519PrivateKey):
            return key
    raise SurfexError(
        f"{path} is not an Ed25519 key without a passphrase: move it away and run "
        "`git surfex init`, or name your own key with gpg.format=ssh and user.signingkey"
    )


def _terminal() -> BinaryIO:
    """The terminal, as ssh-keygen's input: under DISPLAY it otherwise asks only by an askpass.

    Our own input will not do: git gives hooks none, and a server's carries its protocol.
    """
    try:
        return open("CONIN$" if os.name == "nt" else "/dev/tty", "rb", buffering=0)
    except OSError:
        return open(os.devnull, "rb")


class _UsersKey:
    """Runs `gpg.ssh.program` just as git does, so agents, passphrases and tokens all work."""

    def __init__(self, repo: Repo, setting: str) -> None:
        self._top = repo.top
        self._program = repo.ask("config", "--type=path", "gpg.ssh.program") or "ssh-keygen"
        is_literal = setting.startswith(("key::", "ssh-"))
        self._literal = setting.removeprefix("key::") if is_literal else None
        self._path = repo.top / os.path.expanduser(setting)
        with self._naming_the_key():
            self.public = sshkeys.parse_key(self._literal or self._public_half())

    def sign(self, message: bytes, namespace: str = NAMESPACE) -> bytes:
        with self._naming_the_key(), tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "message")
            file.write_bytes(message)
            key = self._key_options(Path(folder))
            self._run("-Y", "sign", "-n", namespace, *key, str(file))
            made = file.with_suffix(".sig").read_text().encode()  # with plain line ends
            # Parsing swaps a certificate for its key, which is what the signers list holds.
            signature = Signature.parse(made).armoured()
            if sshsig.verify(signature, message, namespace) != self.public:
                raise ValueError("another key made the signature")
            return signature

    def _key_options(self, folder: Path) -> list[str]:
        if not self._literal:
            return ["-f", str(self._path)]
        (folder / "key").write_text(self._literal)
        return ["-f", str(folder / "key"), "-U"]

    def _public_half(self) -> str:
        """Found without asking for a passphrase."""
        text = self._path.read_text(errors="replace").strip()
        if text.startswith(_PRIVATE_HEADER):
            blob = b64decode(text.split("-----")[2]).removeprefix(b"openssh-key-v1\0")
            _cipher_settings, rest = sshkeys.unpack(blob, 3)
            (public,), _ = sshkeys.unpack(rest[4:], 1)  # after the number of keys
            return sshkeys.key_text(public)
        if text.startswith("-----"):  # ssh-keygen, too, needs this file beside a PEM key
            return Path(f"{self._path}.pub").read_text(errors="replace")
        return text

    def _run(self, *args: str) -> None:
        command = (self._program, *args)
        with progress.paused(), _terminal() as stdin:  # it may ask for a passphrase
            result = subprocess.run(
                command, cwd=self._top, stdin=stdin, capture_output=True, check=False
            )
        if result.returncode:
            raise ValueError(f"{self._program}: {complaint(result)}")

    @contextmanager
    def _naming_the_key(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
            raise SurfexError(
                f"cannot sign with user.signingkey ({self._literal or self._path}): {cause}; "
                "check that `git commit -S` works"
            ) from None
