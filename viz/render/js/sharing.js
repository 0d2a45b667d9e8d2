import { element, whenChanged } from "raolab/dom.js";
import { mostInSight } from "raolab/reading.js";

/** The address waits for a pause, as at the end of a drag. */
const PAUSE_MILLISECONDS = 150;
/** Safari allows the address a hundred changes in thirty seconds. */
const RATION_MILLISECONDS = 330;

function withFragment(fragment) {
  return Object.assign(new URL(location.href), { hash: fragment }).href;
}

export function AddressView(figure, { id }) {
  let timer = 0;
  let refresh = 0;
  let writtenAt = 0;
  /** The view that the present entry of the browser's history stands for, once that is known. */
  let place = null;
  const arrive = ({ state }) => {
    clearTimeout(timer);
    place = null;
    if (state?.place) figure.send(id, "go", state.place);
    else figure.send(id, "follow", location.hash.slice(1));
  };
  window.addEventListener("popstate", arrive, { signal: figure.removed });
  // In a lesson, the Share menu offers the figure that the reader is looking at.
  const see = ({ target, newState }) => {
    const plot = mostInSight(figure.root, ".exhibit .plot");
    if (plot && newState === "open" && target.closest(".share-bar"))
      figure.send(id, "see", plot.dataset.id);
  };
  figure.root.addEventListener("beforetoggle", see, { capture: true });
  function write({ view, fragment, stale }) {
    const entry = [{ place: view }, "", stale ? location.href : withFragment(fragment)];
    const replace = () => {
      history.replaceState(...entry);
      writtenAt = performance.now();
    };
    clearTimeout(timer);
    // Each tab or lesson gets an entry of its own, so that Back returns to the one before.
    if (place !== null && place !== view) history.pushState(...entry);
    else if (place === null) replace();
    else if (entry[2] !== location.href)
      timer = setTimeout(replace, writtenAt + RATION_MILLISECONDS - performance.now());
    place = view;
  }
  const frame = whenChanged((cameras) => {
    figure.framings = new Map(cameras);
    figure.plots.forEach(figure.redraw);
  });
  const startAfresh = whenChanged(() => {
    for (const camera of figure.cameras.values()) {
      camera.reportAgain();
      camera.fit();
    }
  });
  return {
    element: element("span", { hidden: true }),
    update(block) {
      if (block.destination) location.assign(block.destination + location.search);
      clearTimeout(refresh);
      if (block.stale) refresh = setTimeout(figure.poll, PAUSE_MILLISECONDS);
      if (figure.settled) write(block);
      startAfresh(block.opening);
      frame(block.cameras);
    },
  };
}

export function CopyView(figure, { kind }) {
  const button = element("button");
  const field = element(kind === "link" ? "input" : "textarea", { readOnly: true, hidden: true });
  field.ariaLabel = `The ${kind}`;
  let text = "";
  button.onclick = async () => {
    field.value = kind === "link" ? withFragment(text) : text;
    field.hidden = false;
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      figure.say(`The ${kind} is copied.`);
    } catch {
      // Browsers offer the clipboard only to loopback and HTTPS pages.
      figure.say(`The ${kind} is selected: press Ctrl-C to copy it.`);
    }
  };
  return {
    element: element("div", { className: "copy-link" }, button, field),
    update(block) {
      if (block.text !== text) field.hidden = true;
      if (button.textContent !== block.label) button.textContent = block.label;
      text = block.text;
    },
  };
}
