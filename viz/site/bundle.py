"""The files with which a browser runs raolab's Python.

The archives are compressed here, and end in .bin, so that their size depends on no setting of the
host. The interpreter is not, since a browser then keeps its machine code for a later visit.
Modules travel as bytecode without docstrings or assertions.
"""

import json
import re
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from string import Template

import numpy as np

from raolab import assets, core, viz
from raolab.viz.runtime.view import all_views
from raolab.viz.site import archives, bytecode, cache
from raolab.viz.site.downloads import CONTOURPY, NUMPY, PYODIDE, PYTHON, WHEELS, download
from raolab.viz.site.start import HOMES_FILE, TEXTURES_FILE
from raolab.viz.views.plane import photographs

_HERE = Path(__file__).parent
_LIBRARY = f"lib/python{PYTHON}/"
_PACKAGES = f"{_LIBRARY}site-packages/"

# These serve networks, terminals, other processes or a developer, and a worker has none of them.
_UNUSED_STANDARD = re.compile(
    r"(_pyrepl|__phello__|__hello__|_pydatetime|_pyio|antigravity|bdb|cmd|compileall|configparser"
    r"|dbm|doctest|email|ftplib|http|imaplib|mailbox|modulefinder|multiprocessing|optparse|pdb"
    r"|pickletools|plistlib|poplib|pyclbr|pydoc|smtplib|socketserver|sqlite3|tabnanny|this|trace"
    r"|unittest|wave|wsgiref|xml|xmlrpc|zipapp)[./]"
    r"|encodings/(?!__init__|aliases|ascii|cp437|cp1252|idna|latin_1|utf_|\w*unicode_escape)"
)
_UNUSED_IN_WHEELS = re.compile(
    r"\.dist-info/|/(tests|testing|f2py|_pyinstaller|_examples|util)/|/conftest\.py"
    r"|_tests\.cpython|/_simd\.|/lapack_lite\."
)
#: Of the assets, what modules read as they load or for a simulated scene.
_ASSETS = ("style/shell.css", "tables/*.csv")


def python_files() -> dict[str, bytes]:
    """Every file of the runtime, by its name in a folder of its own. worker.js is the entry."""
    pyodide = archives.from_npm(download(PYODIDE))
    wheels = {pin.name: archives.from_zip(download(pin)) for pin in WHEELS}
    own, wasm = _own_files(), pyodide["pyodide.asm.wasm"]
    library = _library(archives.from_zip(pyodide["python_stdlib.zip"]), wheels)
    pictures = {path.name: path.read_bytes() for path in photographs.PATHS}
    at_start = {
        "python.wasm": wasm,
        "library.bin": _kept("library", library, lambda: _packed(library)),
        "raolab.bin": _kept("modules", own, lambda: _packed(own | _homes())),
    }
    manifest = {
        "sizes": {name: len(content) for name, content in at_start.items()},
        "library": "/" + _LIBRARY.rstrip("/"),
        "lock": {"info": json.loads(pyodide["pyodide-lock.json"])["info"], "packages": {}},
    }
    return at_start | {
        TEXTURES_FILE: _kept("textures", own | pictures, _textures),
        # Some hosts do not know .mjs as a script.
        "pyodide.js": pyodide["pyodide.mjs"],
        "pyodide.asm.js": pyodide["pyodide.asm.mjs"],
        "manifest.js": f"export default {json.dumps(manifest)};\n".encode(),
        **{name: (_HERE / "js" / name).read_bytes() for name in ("worker.js", "boot.js")},
        "LICENCES.txt": _licences(wheels),
    }


def _kept(kind: str, inputs: Mapping[str, bytes], make: Callable[[], bytes]) -> bytes:
    tools = (bytecode.SCRIPT, Path(bytecode.__file__), Path(archives.__file__))
    recipe = b"".join([PYODIDE.sha256.encode(), *(path.read_bytes() for path in tools)])
    return cache.kept(kind, {**inputs, "$recipe": recipe}, make)


def _packed(files: Mapping[str, bytes]) -> bytes:
    return archives.for_worker(bytecode.compiled(files))


def _library(
    standard: Mapping[str, bytes], wheels: Mapping[str, Mapping[str, bytes]]
) -> dict[str, bytes]:
    files = {
        _LIBRARY + name: content
        for name, content in standard.items()
        if not _UNUSED_STANDARD.match(name)
    }
    return files | {
        _PACKAGES + name: content
        for wheel in wheels.values()
        for name, content in wheel.items()
        if name.endswith((".py", ".so")) and not _UNUSED_IN_WHEELS.search(name)
    }


def _own_files() -> dict[str, bytes]:
    files = {}
    for package in (core, viz, assets):
        root, place = Path(str(package.__file__)).parent, package.__name__.replace(".", "/")
        for pattern in ("**/*.py", *(_ASSETS if package is assets else ())):
            for path in root.glob(pattern):
                name = f"{_PACKAGES}{place}/{path.relative_to(root).as_posix()}"
                files[name] = path.read_bytes()
    return files


def _homes() -> dict[str, bytes]:
    modules = {name: view.__module__ for name, view in all_views().items()}
    own = {name: home for name, home in modules.items() if home.startswith("raolab.viz.views.")}
    return {f"{_PACKAGES}raolab/viz/site/{HOMES_FILE}": json.dumps(own).encode()}


def _textures() -> bytes:
    np.save(file := BytesIO(), photographs.decoded())
    return archives.squeezed(file.getvalue())


def _licences(wheels: Mapping[str, Mapping[str, bytes]]) -> bytes:
    versions = {pin.name: pin.version for pin in (PYODIDE, NUMPY, CONTOURPY)}
    notice, *others = (_HERE / "licences" / f"{x}.txt" for x in ("notice", "pyodide", "python"))
    texts = {path.stem: path.read_bytes() for path in others}
    texts["samples and fonts"] = (assets.ROOT / "CREDITS.md").read_bytes()
    for wheel in wheels.values():
        texts |= {name: text for name, text in wheel.items() if ".dist-info/licenses/" in name}
    heading = Template(notice.read_text("utf-8")).substitute(versions, python=PYTHON)
    sections = (f"\n\n===== {name} =====\n\n".encode() + text for name, text in texts.items())
    return b"".join([heading.encode(), *sections])
