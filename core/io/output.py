"""Writing a file so that a failure leaves the earlier one untouched."""

import os
import secrets
import shutil
from pathlib import Path

from raolab.core.errors import InputError


def write_file(path: Path, content: bytes) -> None:
    """Write to a temporary name beside `path`, and rename that when it is whole."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device, such as /dev/stdout, is not replaced.
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(target: Path, content: bytes) -> None:
    temporary = target.with_name(f".raolab-{secrets.token_hex(4)}.part")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                # A private file stays private, and a read-only one is refused as by a plain write.
                target.open("ab").close()
                shutil.copymode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
