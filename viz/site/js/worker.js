// The web worker that runs Python. hosts/python.js is its other end.
import { boot, EMPTY_ZIP, scripts } from "./boot.js";
import manifest from "./manifest.js";

/** How much of the progress bar is full after each stage. */
const SHARES = { download: 0.7, python: 0.82, numpy: 0.92 };
const BAR_STEPS = 25;
const HERE = new URL(".", import.meta.url);

const total = Object.values(manifest.sizes).reduce((sum, size) => sum + size);
let arrived = 0;

/** A file that is missing, cut short or not what it should be. */
class Unloaded extends Error {}

function blame(file) {
  return (cause) => {
    throw new Unloaded(file, { cause });
  };
}

/** The file's response, and a copy of its content that fills the progress bar as it is read. */
async function request(name) {
  const response = await fetch(new URL(name, HERE));
  if (!response.ok) throw new Error(`The host answered ${response.status}.`);
  const counter = new TransformStream({
    transform(chunk, next) {
      const before = Math.floor((BAR_STEPS * arrived) / total);
      arrived += chunk.byteLength;
      if ((BAR_STEPS * arrived) / total >= before + 1)
        postMessage({ share: SHARES.download * Math.min(arrived / total, 1) });
      next.enqueue(chunk);
    },
  });
  return [response, response.clone().body.pipeThrough(counter)];
}

async function archive(name) {
  const [, content] = await request(name);
  return new Response(content.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** Pyodide waits for ever if the browser refuses its code, so that is compiled here first. */
async function interpreter(name) {
  const [response, content] = await request(name).catch(blame(name));
  const bytes = new Response(content).arrayBuffer().catch(blame(name));
  if (response.headers.get("Content-Type") !== "application/wasm")
    return WebAssembly.compile(await bytes);
  const streamed = WebAssembly.compileStreaming(response);
  await Promise.allSettled([bytes, streamed]);
  return bytes.then(() => streamed);
}

/** For Python, which cannot wait for a promise in the middle of a scene. */
function get(name) {
  const asked = new XMLHttpRequest();
  asked.open("GET", new URL(`../${name}`, HERE), false);
  asked.responseType = "arraybuffer";
  try {
    asked.send();
  } catch {}
  return asked.status === 200 ? asked.response : undefined;
}

async function load() {
  const [modules, compiled, ...archives] = await Promise.all([
    scripts().catch(blame("pyodide.js or pyodide.asm.js")),
    interpreter("python.wasm"),
    ...["library.bin", "raolab.bin"].map((name) => archive(name).catch(blame(name))),
  ]);
  // Pyodide has no setting for files that are at hand already, so its requests are answered here.
  const { fetch } = self;
  const { instantiateStreaming } = WebAssembly;
  self.fetch = async () => new Response(EMPTY_ZIP);
  const refused = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (_, imports) =>
      WebAssembly.instantiate(compiled, imports).then(
        (instance) => ({ instance, module: compiled }),
        reject,
      );
  });
  const python = await Promise.race([boot(HERE.href, archives, modules), refused]);
  self.fetch = fetch;
  WebAssembly.instantiateStreaming = instantiateStreaming;
  return python;
}

function serve(python, worker) {
  const answer = python.runPython(
    "lambda worker, line, path, message: worker.answer(line, path, message.to_bytes())",
  );
  // A message to itself lets the page's requests come first, without the 4 ms of a timer.
  const idle = new MessageChannel();
  let isWorking = false;
  idle.port1.onmessage = () => {
    isWorking = worker.work();
    if (isWorking) idle.port2.postMessage(null);
  };
  self.onmessage = ({ data: { line, path, bytes } }) => {
    if (!bytes) return worker.close(line);
    const made = answer(worker, line, path, bytes);
    const { buffer } = made.toJs();
    made.destroy();
    postMessage({ line, buffer }, [buffer]);
    if (!isWorking) idle.port2.postMessage(null);
    isWorking = true;
  };
}

async function start() {
  const python = await load();
  postMessage({ share: SHARES.python });
  python.runPython("import numpy");
  postMessage({ share: SHARES.numpy });
  let missing = "";
  const noting = (name) => {
    const buffer = get(name);
    if (!buffer) [missing] = name.split("?");
    return buffer;
  };
  try {
    const folder = HERE.pathname.split("/").at(-2);
    serve(python, python.pyimport("raolab.viz.site.start").start(noting, folder));
  } catch (error) {
    throw missing ? new Unloaded(missing, { cause: error }) : error;
  }
  postMessage({ share: 1 });
}

start().catch((error) => {
  console.error(error.cause ?? error);
  postMessage({ failed: true, file: error instanceof Unloaded ? error.message : "" });
});
