// Starts Python from the files of bundle.py, in a web worker or, for the tests, under Node.
import manifest from "./manifest.js";

/** Pyodide wants a zip of the standard library, but plain files import faster. */
export const EMPTY_ZIP = Uint8Array.of(80, 75, 5, 6, ...new Uint8Array(18));

/** Put an archive of archives.py into Python's file system, without copying it. */
function unpack(FS, buffer) {
  const bytes = new Uint8Array(buffer);
  let at = bytes.indexOf(10) + 1;
  let folder = "";
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))) {
    const own = `/${name.slice(0, name.lastIndexOf("/"))}`;
    if (own !== folder) FS.mkdirTree(own);
    FS.writeFile(`/${name}`, bytes.subarray(at, at + size), { canOwn: true });
    folder = own;
    at += size;
  }
}

/** Pyodide looks in `indexURL` for its own two files. `archives` are unpacked buffers. */
export async function boot(
  indexURL,
  archives,
  [{ loadPyodide }, { default: createPyodideModule }],
) {
  const python = await loadPyodide({
    indexURL,
    createPyodideModule,
    packageBaseUrl: indexURL,
    lockFileContents: manifest.lock,
    env: { PYTHONOPTIMIZE: "2", PYTHONPATH: manifest.library },
    stderr: console.error,
    fsInit: async (FS) => {
      for (const archive of archives) unpack(FS, archive);
    },
  });
  python.runPython("import gc; gc.disable()");
  return python;
}

export function scripts() {
  return Promise.all([import("./pyodide.js"), import("./pyodide.asm.js")]);
}
