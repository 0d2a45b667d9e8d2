import { element } from "raolab/dom.js";
import { mount } from "raolab/figure.js";

/** Panel's entry point. Keys and dropped files elsewhere in the notebook are not ours. */
export function render({ model, el }) {
  // Browsers ignore fonts that are declared inside a component.
  if (!document.getElementById("raolab-fonts"))
    document.head.append(element("style", { id: "raolab-fonts" }, model.fonts));
  // Python's messages reach every place that shows this component.
  const place = Math.random().toString(36).slice(2);
  const transport = {
    connect(channel) {
      model.on("msg:custom", (message) => {
        const isMine = message.place === place;
        if (message.refresh && !isMine) channel.send({ target: "", action: "refresh" });
        else if (message.bytes && isMine) channel.received(message.bytes);
      });
      channel.opened();
    },
    send: (bytes) => model.send_msg({ place, bytes: bytes.buffer }),
  };
  model.on("remove", mount(el, transport, { scope: el }));
}
