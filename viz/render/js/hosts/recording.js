import { mount } from "raolab/figure.js";
import { pack, split } from "raolab/wire.js";

/** Plays recorded scenes with no Python. The first answer brings the arrays of every frame. */
export async function play(host, base64) {
  const text = atob(base64);
  const zipped = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const [recorded, arrays] = split(await new Response(stream).arrayBuffer());
  const scenes = recorded.scene.children;
  let listener;
  let frame = 0;

  function answer(request) {
    const [{ events, holding }] = split(request.buffer);
    for (const { action, value } of events) if (action === "seek") frame = value ?? -1;
    const header = { scene: scenes.at(frame), downloads: [], backups: {}, serial: 0 };
    const bytes =
      holding < 0
        ? pack({ ...header, new: recorded.new, kept: [] }, [arrays])
        : pack({ ...header, new: [], kept: recorded.new.map(([name]) => name) });
    listener.received(bytes.buffer);
  }

  mount(host, {
    connect(channel) {
      listener = channel;
      listener.opened();
    },
    send: (request) => setTimeout(answer, 0, request),
  });
}
