// A message is a length, a JSON header and some buffers, each padded to eight bytes. See wire.py.

export function aligned(length) {
  return Math.ceil(length / 8) * 8;
}

export function pack(header, buffers = []) {
  const parts = [new TextEncoder().encode(JSON.stringify(header)), ...buffers];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + aligned(part.byteLength), 8));
  new DataView(bytes.buffer).setUint32(0, parts[0].byteLength, true);
  let offset = 8;
  for (const part of parts) {
    bytes.set(new Uint8Array(part), offset);
    offset += aligned(part.byteLength);
  }
  return bytes;
}

/** The header, and all that follows it. */
export function split(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  return [header, new Uint8Array(buffer, 8 + aligned(length))];
}
