"""Compiles modules with Pyodide under Node, since bytecode fits only one version of Python."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from raolab.core.errors import InputError
from raolab.viz.site import archives
from raolab.viz.site.downloads import PYODIDE, download, reason_in, run

SCRIPT = Path(__file__).parent / "js" / "compile.js"


def compiled(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files, with each module's bytecode in the place of its source."""
    sources = {name: content for name, content in files.items() if name.endswith(".py")}
    given = archives.from_npm(download(PYODIDE)) | {
        "compile.mjs": SCRIPT.read_bytes(),
        "sources.zip": archives.to_zip(sources),
    }
    with TemporaryDirectory(prefix="raolab-compile-") as folder:
        try:
            for name, content in given.items():
                Path(folder, name).write_bytes(content)
        except OSError as error:
            raise InputError(f"Cannot write to the temporary folder: {error.strerror}.") from None
        if complaint := run("node", ["compile.mjs"], Path(folder)):
            raise InputError(f"Pyodide does not run under Node here. {reason_in(complaint)}")
        bytecode = archives.from_zip(Path(folder, "bytecode.zip").read_bytes())
    return {name: content for name, content in files.items() if name not in sources} | bytecode
