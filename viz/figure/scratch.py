"""Temporary folders, which the next server removes if this one is killed before it can."""

import atexit
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from raolab.core.errors import InputError

_ID_DIGITS = 16


def scratch_folder() -> TemporaryDirectory[str]:
    """A folder that only this user can read. It is deleted with the last reference to it."""
    return TemporaryDirectory(prefix=f"{Path(_own_lock().lock_file).stem}-")


@cache
def _own_lock() -> FileLock:
    """The system releases it when this process ends, however that happens."""
    path = Path(gettempdir(), f"raolab-{secrets.token_hex(_ID_DIGITS // 2)}.lock")
    lock = FileLock(path, mode=0o600, thread_local=False)
    lock.acquire()
    atexit.register(path.unlink, missing_ok=True)
    atexit.register(lock.release)
    return lock


def remove_abandoned() -> None:
    """Delete the folders of processes that no longer hold their locks."""
    for path in Path(gettempdir()).glob(f"raolab-{'[0-9a-f]' * _ID_DIGITS}.lock"):
        # The lock cannot be had if its server is running, or is another user's.
        with suppress(OSError):
            with FileLock(path, timeout=0, mode=0o600):
                for folder in path.parent.glob(f"{path.stem}-*"):
                    shutil.rmtree(folder)
            path.unlink(missing_ok=True)


@contextmanager
def storing(name: str) -> Iterator[None]:
    """Blame the temporary folder, and not the user's file, if the file cannot be written there."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{name} cannot be kept in the temporary folder of the computer that runs raolab: "
            f"{error.strerror}. Make room there, or name another folder in TMPDIR."
        ) from error
