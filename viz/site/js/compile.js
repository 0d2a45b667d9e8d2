// Runs under Node, in a folder with Pyodide's files. It makes bytecode.zip from sources.zip.
import { readFileSync, writeFileSync } from "node:fs";
import { loadPyodide } from "./pyodide.mjs";

// The order of a set of constants follows the seed, and the same sources must give the same bytes.
const python = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
python.FS.writeFile("sources.zip", readFileSync("sources.zip"));
python.runPython(`
import importlib.util, marshal, zipfile

header = importlib.util.MAGIC_NUMBER + bytes(12)
with zipfile.ZipFile("sources.zip") as sources, zipfile.ZipFile("bytecode.zip", "w") as bytecode:
    for name in sorted(sources.namelist()):
        # Pyodide reads its own docstrings as it starts.
        level = 0 if "pyodide/" in name else 2
        code = compile(sources.read(name), "/" + name, "exec", dont_inherit=True, optimize=level)
        bytecode.writestr(name + "c", header + marshal.dumps(code))
`);
writeFileSync("bytecode.zip", python.FS.readFile("bytecode.zip"));
