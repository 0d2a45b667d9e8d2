import { element } from "raolab/dom.js";

/** Well under the websocket's limit on a message, and quick for the server to take in. */
const CHUNK_BYTES = 2 << 20;

export function save(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `files` holds pairs of a name and a File. A refusal of any chunk ends the upload. */
async function upload(figure, id, files) {
  const total = files.reduce((sum, [, file]) => sum + file.size, 0);
  const turn = ++figure.uploads;
  let sent = 0;
  for (const [index, [name, file]] of files.entries()) {
    figure.sent.set(name, file);
    for (let at = 0; at === 0 || at < file.size; at += CHUNK_BYTES) {
      const bytes = await file.slice(at, at + CHUNK_BYTES).arrayBuffer();
      if (turn !== figure.uploads) return;
      const last = index === files.length - 1 && at + CHUNK_BYTES >= file.size;
      figure.say(last ? "" : `Receiving ${name}: ${Math.round((100 * sent) / total)} %`);
      const flags = { opens_drop: !index && !at, opens_file: !at, ends_drop: last };
      const answer = await figure.send(id, "upload", { name, total, ...flags }, { chunk: bytes });
      if (answer.notice) return;
      sent += bytes.byteLength;
    }
  }
}

/** The files under a dropped entry, named by their paths. */
async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise(reader.readEntries.bind(reader));
    if (!batch.length) return found;
    for (const child of batch) found.push(...(await filesUnder(child)));
  }
}

async function droppedFiles({ items }) {
  const taken = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const lists = taken.map(([entry, file]) =>
    entry?.isDirectory ? filesUnder(entry) : [[file.name, file]],
  );
  return (await Promise.all(lists)).flat();
}

export function FileDropView(figure, block) {
  const { id, suffixes, multiple, large, anywhere } = block;
  let { wanted } = block;
  async function receive(finding) {
    try {
      const files = await finding;
      const claim = [...figure.claims].find(([, takes]) => files.every(([name]) => takes(name)));
      if (!files.length) figure.say("There are no files in that.");
      else if (claim) await upload(figure, claim[0], files);
      else if (files.length > 1 && !multiple) figure.say("Drop one file at a time.");
      else await upload(figure, id, files);
    } catch (error) {
      figure.say(`The browser could not read that: ${error.message}`);
    }
  }
  const suits = (name) => anywhere && suffixes.some((end) => name.toLowerCase().endsWith(end));
  figure.claims.set(id, (name) => wanted.includes(name) || suits(name));
  const atHand = wanted.flatMap((name) =>
    figure.sent.has(name) ? [[name, figure.sent.get(name)]] : [],
  );
  if (atHand.length) receive(atHand);
  const input = element("input", { type: "file", accept: suffixes.join(), multiple, hidden: true });
  input.onchange = () => {
    receive([...input.files].map((file) => [file.name, file]));
    input.value = ""; // so that the same name, edited since, counts as a change
  };
  const button = element("button", { onclick: () => input.click() });
  const zone = element("div", { className: "zone" });
  zone.dataset.zone = id;
  zone.ondragenter = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    zone.classList.remove("over");
    receive(droppedFiles(event.dataTransfer));
  };
  return {
    element: element("div", { className: large ? "drop large" : "drop" }, button, input),
    update(block) {
      wanted = block.wanted;
      if (button.textContent !== block.label) button.textContent = block.label;
      if (zone.textContent !== block.invitation) zone.textContent = block.invitation;
      if (!block.invitation) zone.remove();
      else if (!zone.parentNode) figure.zones.append(zone);
    },
    remove() {
      zone.remove();
      wanted = [];
    },
  };
}

/** Covers the window with the scene's drop zones while files are dragged over it. */
export function dropZones(scope, removed) {
  const zones = element("div", { className: "zones", hidden: true });
  const on = (name, act) =>
    scope.addEventListener(
      name,
      (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault(); // or the browser would leave the page to show the file
        act(event);
      },
      { signal: removed },
    );
  const show = (shown) => {
    zones.hidden = !shown || !zones.children.length;
  };
  on("dragenter", () => show(true));
  on("dragover", () => show(true));
  on("drop", () => show(false));
  zones.onpointermove = () => show(false);
  on("dragleave", ({ clientX: x, clientY: y }) =>
    show(x > 0 && y > 0 && x < innerWidth && y < innerHeight),
  );
  return zones;
}
