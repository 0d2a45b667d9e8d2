import { element } from "raolab/dom.js";
import { mount } from "raolab/figure.js";

/** Panel's entry point. Keys and dropped files elsewhere in the notebook are not ours. */
export function render({ model, el }) {
  // Browsers ignore fonts that are declared inside a component.
  if (!document.getElementById("raolab-fonts"))
    document.head.append(element("style", { id: "raolab-fonts" }, model.fonts));
  const transport = {
    connect(listener) {
      model.on("msg:custom", (bytes) => listener.received(bytes));
      listener.opened();
    },
    send: (bytes) => model.send_msg({ bytes: bytes.buffer }),
  };
  model.on("remove", mount(el, transport, { scope: el }));
}
