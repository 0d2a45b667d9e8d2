"""The user's own cache of what publishing downloads and compiles. It can be deleted at any time."""

import hashlib
import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from raolab.core.errors import InputError

_VERSIONS_KEPT = 8
_DIGEST_BYTES = hashlib.sha256().digest_size


def folder() -> Path:
    """The variable RAOLAB_CACHE names another one than the system's usual place."""
    if chosen := os.environ.get("RAOLAB_CACHE"):
        return Path(chosen).expanduser()
    return user_cache_path("raolab", appauthor=False)


def read(name: str) -> bytes:
    """A file that is not there is empty."""
    try:
        return (folder() / name).read_bytes()
    except OSError:
        return b""


def write(name: str, content: bytes) -> None:
    """Another process sees either the whole file or none of it."""
    unfinished = folder() / f"{secrets.token_hex(8)}.part"
    try:
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_bytes(content)
        unfinished.replace(folder() / name)
    except OSError as error:
        with suppress(OSError):
            unfinished.unlink()
        raise InputError(
            f"Cannot write to the cache {folder()}: {error.strerror}. "
            "Name another folder in RAOLAB_CACHE."
        ) from None


def kept(kind: str, inputs: Mapping[str, bytes], make: Callable[[], bytes]) -> bytes:
    """What `make` gave for these inputs before, unless that has been damaged since."""
    key = hashlib.sha256()
    for name in sorted(inputs):
        key.update(name.encode() + hashlib.sha256(inputs[name]).digest())
    stored = read(file := f"raolab-{kind}-{key.hexdigest()[:32]}.made")
    if hashlib.sha256(content := stored[_DIGEST_BYTES:]).digest() != stored[:_DIGEST_BYTES]:
        content = make()
        write(file, hashlib.sha256(content).digest() + content)
        with suppress(OSError):
            versions = folder().glob(f"raolab-{kind}-*.made")
            for old in sorted(versions, key=lambda path: path.stat().st_mtime)[:-_VERSIONS_KEPT]:
                old.unlink()
    return content
