/** Of these, only the newest for each target is worth sending. */
const SUPERSEDED = new Set(["drag", "hover", "look", "seek", "set"]);

/** A secret of this browser tab, by which the server finds its work again after a reload. */
function tabName() {
  sessionStorage.raolabTab ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  return sessionStorage.raolabTab;
}

/** The line to Python. One request is in flight at a time, so no backlog can build up. */
export class Channel {
  constructor(model, onAnswer) {
    this.model = model;
    this.queue = [];
    this.waiting = [];
    this.inFlight = null;
    this.serial = -1;
    this.arrays = new Map();
    model.on("msg:custom", async (buffer) => {
      const answer = { ...(await this.unpack(buffer)), inputAt: this.inFlight?.inputAt };
      for (const resolve of this.inFlight?.waiting ?? []) resolve(answer);
      this.inFlight = null;
      if (this.queue.length) this.flush();
      onAnswer(answer);
    });
  }

  get idle() {
    return !this.inFlight && !this.queue.length;
  }

  /** Resolves to the answer that has taken the event in. */
  send(event) {
    const supersedes = (old) =>
      old.target === event.target &&
      old.action === event.action &&
      old.value?.gesture === event.value?.gesture;
    if (SUPERSEDED.has(event.action)) this.queue = this.queue.filter((old) => !supersedes(old));
    if (event.value === undefined) delete event.value;
    this.queue.push(event);
    this.inputAt = performance.now();
    const answered = new Promise((resolve) => this.waiting.push(resolve));
    if (!this.inFlight) this.flush();
    return answered;
  }

  flush() {
    this.inFlight = { inputAt: this.inputAt, waiting: this.waiting.splice(0) };
    // Only the first request needs the address, which can be long.
    const address = this.serial < 0 ? location.hash.slice(1) : "";
    this.model.send_msg({
      address,
      events: this.queue.splice(0),
      holding: this.serial,
      tab: tabName(),
    });
  }

  /** The reverse of `Packet.to_bytes`. */
  async unpack(buffer) {
    const aligned = (offset) => Math.ceil(offset / 8) * 8;
    const headerLength = new DataView(buffer).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, headerLength)));
    const arrays = new Map(header.kept.map((name) => [name, this.arrays.get(name)]));
    const pictures = [];
    let offset = aligned(8 + headerLength);
    for (const [name, length] of header.new) {
      const bytes = buffer.slice(offset, offset + length);
      if (name.startsWith("i")) pictures.push([name, createImageBitmap(new Blob([bytes]))]);
      else arrays.set(name, name.startsWith("f") ? new Float64Array(bytes) : bytes);
      offset = aligned(offset + length);
    }
    for (const [name, decoding] of pictures) arrays.set(name, await decoding);
    this.arrays = arrays;
    this.serial = header.serial;
    return { ...header, arrays };
  }
}
