/** Of these, only the newest for each target is worth sending. */
const SUPERSEDED = new Set(["drag", "hover", "look", "seek", "set"]);

/** The line to Python. One request is in flight at a time, so no backlog can build up. */
export class Channel {
  constructor(model, onAnswer) {
    this.model = model;
    this.queue = [];
    this.inFlight = null;
    this.serial = -1;
    this.arrays = new Map();
    model.on("msg:custom", (buffer) => {
      const answer = { ...this.unpack(buffer), inputAt: this.inFlight?.inputAt };
      this.inFlight = null;
      if (this.queue.length) this.flush();
      onAnswer(answer);
    });
  }

  get idle() {
    return !this.inFlight && !this.queue.length;
  }

  send(event) {
    const supersedes = (old) =>
      old.target === event.target &&
      old.action === event.action &&
      old.value?.gesture === event.value?.gesture;
    if (SUPERSEDED.has(event.action)) this.queue = this.queue.filter((old) => !supersedes(old));
    if (event.value === undefined) delete event.value;
    this.queue.push(event);
    this.inputAt = performance.now();
    if (!this.inFlight) this.flush();
  }

  flush() {
    this.inFlight = { inputAt: this.inputAt };
    this.model.send_msg({ events: this.queue.splice(0), holding: this.serial });
  }

  /** The reverse of `Packet.to_bytes`. */
  unpack(buffer) {
    const aligned = (offset) => Math.ceil(offset / 8) * 8;
    const headerLength = new DataView(buffer).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, headerLength)));
    const arrays = new Map(header.kept.map((name) => [name, this.arrays.get(name)]));
    let offset = aligned(8 + headerLength);
    for (const [name, length] of header.new) {
      const bytes = buffer.slice(offset, offset + length);
      arrays.set(name, name.startsWith("f") ? new Float64Array(bytes) : bytes);
      offset = aligned(offset + length);
    }
    this.arrays = arrays;
    this.serial = header.serial;
    return { ...header, arrays };
  }
}
