const CANNOT_RUN =
  "This browser cannot run the figures. A recent Chrome, Edge or Firefox can, if it allows " +
  "WebAssembly and has enough memory.";
/** A Python that has crashed is replaced, but the event that it crashed on is sent again. */
const MAX_RESTARTS = 2;

function unloaded(file) {
  return (
    `The figures cannot move, because the site's file ${file} could not be loaded. ` +
    "Check the connection, and load the page again."
  );
}

/**
 * Start Python in a web worker, from the folder that holds the files of site/bundle.py.
 *
 * `onProgress` gets a share from 0 to 1. `ready` rejects with a message for the user.
 * `transport(path)` is a line to one page, as channel.js describes it, with `close()` too.
 */
export function startPython(folderUrl, onProgress = () => {}) {
  const folder = new URL(String(folderUrl).replace(/\/?$/, "/"), location.href);
  const listeners = new Map();
  let worker;
  let isReady = false;
  let lines = 0;
  let restarts = 0;

  function launch(resolve, reject) {
    const fail = (file) => {
      worker.terminate();
      reject(new Error(file ? unloaded(file) : CANNOT_RUN));
    };
    try {
      worker = new Worker(new URL("worker.js", folder), { type: "module", name: "Python" });
    } catch {
      return reject(new Error(CANNOT_RUN));
    }
    worker.onmessage = ({ data }) => {
      if (data.buffer) return listeners.get(data.line)?.received(data.buffer);
      if (data.failed) return fail(data.file);
      if (!restarts) onProgress(data.share);
      if (data.share < 1) return;
      isReady = true;
      resolve();
      for (const listener of listeners.values()) listener.opened();
    };
    worker.onerror = ({ message }) => {
      // An error without a message means that the script did not arrive.
      if (!isReady) return fail(message ? "" : "worker.js");
      isReady = false;
      worker.terminate();
      for (const listener of listeners.values()) listener.closed();
      if (restarts++ < MAX_RESTARTS) launch(resolve, reject);
    };
  }

  function transport(path) {
    const line = ++lines;
    return {
      connect(listener) {
        listeners.set(line, listener);
        if (isReady) listener.opened();
      },
      send(bytes) {
        if (listeners.has(line)) worker.postMessage({ line, path, bytes });
      },
      close() {
        if (listeners.delete(line) && isReady) worker.postMessage({ line });
      },
    };
  }

  return { ready: new Promise(launch), transport };
}
