"""Archives in memory, as mappings from a file's name to its content."""

import gzip
import json
import tarfile
import zipfile
from collections.abc import Mapping
from io import BytesIO


def from_npm(package: bytes) -> dict[str, bytes]:
    with tarfile.open(fileobj=BytesIO(package)) as archive:
        opened = ((entry.name, archive.extractfile(entry)) for entry in archive)
        return {name.removeprefix("package/"): file.read() for name, file in opened if file}


def from_zip(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def to_zip(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def squeezed(content: bytes) -> bytes:
    return gzip.compress(content, 7, mtime=0)


def for_worker(files: Mapping[str, bytes]) -> bytes:
    """One line of JSON with the names and sizes, and then the contents. js/boot.js reads it.

    It is compressed as a whole, which is smaller than a zip, and the browser's own code unpacks it.
    """
    names = sorted(files)
    listing = json.dumps([[name, len(files[name])] for name in names]).encode()
    return squeezed(b"".join([listing, b"\n", *(files[name] for name in names)]))
