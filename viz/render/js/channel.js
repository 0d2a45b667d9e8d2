import { aligned, pack, split } from "raolab/wire.js";

/** Of these, only the newest for each target is worth sending. */
const SUPERSEDED = new Set(["drag", "hover", "look", "refresh", "seek", "set", "snap"]);

/**
 * The line to Python. One request is in flight at a time, so no backlog can build up.
 *
 * A transport has `send(bytes)` and `connect(listener)`. It calls the listener's `opened()`,
 * `received(buffer)` and `closed()`, and may open again. Events wait while it is closed.
 */
export class Channel {
  constructor(transport, tab, { onAnswer, onConnection }) {
    Object.assign(this, { transport, tab, onAnswer, onConnection });
    this.queue = [];
    this.waiting = [];
    this.inFlight = null;
    this.serial = -1;
    this.events = 0;
    this.arrays = new Map();
    for (const event of tab?.takeUnsent() ?? []) this.send(event);
    // A server that needs a new token is reached only by leaving this page.
    addEventListener("pagehide", () => this.lost && tab?.keepUnsent(this.queue));
  }

  get idle() {
    return !this.inFlight && !this.queue.length;
  }

  opened() {
    this.open = true;
    this.flush(this.tab?.hello());
  }

  closed() {
    this.queue.unshift(...(this.inFlight?.events ?? []));
    this.waiting.unshift(...(this.inFlight?.waiting ?? []));
    Object.assign(this, { open: false, lost: true, inFlight: null });
    this.onConnection(false);
  }

  async received(buffer) {
    const { inputAt, waiting } = this.inFlight;
    const request = this.inFlight;
    const answer = { ...(await this.unpack(buffer)), inputAt };
    this.tab?.keep(answer.backups);
    for (const resolve of waiting) resolve(answer);
    if (this.inFlight === request) this.inFlight = null;
    if (this.lost && this.open) {
      this.lost = false;
      this.onConnection(true);
    }
    if (this.queue.length) this.flush();
    this.onAnswer(answer);
  }

  /** Show a scene that another Python made. This one holds none of its arrays. */
  async preview(buffer) {
    this.onAnswer({ ...(await this.unpack(buffer)), isPreview: true });
    this.serial = -1;
  }

  /** Resolves to the answer that has taken the event in. */
  send(event) {
    const supersedes = (old) =>
      old.target === event.target && old.action === event.action && old.gesture === event.gesture;
    if (SUPERSEDED.has(event.action)) this.queue = this.queue.filter((old) => !supersedes(old));
    this.queue.push({ ...event, number: ++this.events });
    this.inputAt = performance.now();
    const answered = new Promise((resolve) => this.waiting.push(resolve));
    this.flush();
    return answered;
  }

  flush(hello) {
    if (!this.open || this.inFlight) return;
    const events = this.queue.splice(0);
    this.inFlight = { inputAt: this.inputAt, waiting: this.waiting.splice(0), events };
    const chunks = events.flatMap(({ chunk }) => (chunk ? [chunk] : []));
    const plain = events.map((event) => ({ ...event, chunk: event.chunk?.byteLength }));
    this.transport.send(pack({ hello, events: plain, holding: this.serial }, chunks));
  }

  async unpack(buffer) {
    const [header, rest] = split(buffer);
    const arrays = new Map(header.kept.map((name) => [name, this.arrays.get(name)]));
    const pictures = [];
    let offset = rest.byteOffset;
    for (const [name, length] of header.new) {
      const bytes = buffer.slice(offset, offset + length);
      if (name.startsWith("i")) pictures.push([name, createImageBitmap(new Blob([bytes]))]);
      else arrays.set(name, name.startsWith("f") ? new Float64Array(bytes) : bytes);
      offset += aligned(length);
    }
    for (const [name, decoding] of pictures) arrays.set(name, await decoding);
    this.arrays = arrays;
    this.serial = header.serial;
    return { ...header, arrays };
  }
}
