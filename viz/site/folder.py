"""Writes a site into a folder, and replaces or removes only files that it wrote there itself."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from raolab.core.errors import InputError
from raolab.core.io.output import write_file

#: Lists the files that raolab wrote.
LISTING = ".raolab-site.json"


def earlier_files(folder: Path) -> set[str]:
    """Those of an earlier site. A folder that holds anything else, and no site, is refused."""
    if file := next(filter(Path.is_file, (folder, *folder.parents)), None):
        raise InputError(f"{file} is a file. Name a new or empty folder.")
    if not (folder / LISTING).exists():
        # A clone for GitHub Pages starts with these.
        if any(not (x.name.startswith(".") or x.name == "CNAME") for x in folder.glob("*")):
            raise InputError(
                f"{folder} holds files that raolab did not write. Name a new or empty folder."
            )
        return set()
    try:
        return {str(name) for name in json.loads((folder / LISTING).read_bytes())["files"]}
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{folder / LISTING} is damaged. Name a new folder.") from None


def _is_inside(folder: Path, name: str) -> bool:
    """A path through a link, or with .. in it, may lead to someone else's file."""
    return (folder / name).resolve() == folder / name and (folder / name).is_relative_to(folder)


def _write_listing(folder: Path, names: Collection[str]) -> None:
    write_file(folder / LISTING, json.dumps({"files": sorted(names)}, indent=1).encode())


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    folder = folder.resolve()
    earlier = earlier_files(folder)
    changed = [name for name, content in files.items() if not _holds(folder / name, content)]
    for name in changed:
        if not _is_inside(folder, name) or ((folder / name).exists() and name not in earlier):
            raise InputError(f"{folder / name} is in the way, and raolab did not write it.")
    folder.mkdir(parents=True, exist_ok=True)
    # If this is cut short, the next run still knows every file for its own.
    _write_listing(folder, earlier | files.keys())
    # A page is replaced only once all that it needs is there.
    for name in sorted(changed, key=lambda name: not name.startswith("static/")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(folder / name, files[name])
    for name in earlier - files.keys():
        if _is_inside(folder, name) and (folder / name).is_file():
            (folder / name).unlink()
            with suppress(OSError):  # at the first folder that still holds something
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
    _write_listing(folder, files)
