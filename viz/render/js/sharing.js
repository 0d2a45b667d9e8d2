import { element, whenChanged } from "raolab/dom.js";
import { mostInSight } from "raolab/reading.js";

/** The address waits for a pause, as at the end of a drag. */
const PAUSE_MILLISECONDS = 150;
/** Safari allows the address a hundred changes in thirty seconds. */
const RATION_MILLISECONDS = 330;

function withFragment(fragment, address = location.href) {
  return Object.assign(new URL(address), { hash: fragment }).href;
}

/** An iframe that shows one figure of a published site, with what belongs to it. */
function snippet({ text, figure: id }, root) {
  const plot = root.querySelector(`[data-id="${CSS.escape(id)}"]`);
  const height = (plot?.closest(".exhibit")?.offsetHeight ?? 640) + 24;
  const address = new URL(withFragment(text));
  address.searchParams.set("figure", id);
  const title = plot?.querySelector("canvas")?.ariaLabel ?? document.title;
  const frame = element("iframe", { src: address, title, width: "100%", height, loading: "lazy" });
  frame.style.border = 0;
  return frame.outerHTML;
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
  // The Share menu must be up to date. In a lesson, it offers the figure that is most in sight.
  const see = ({ target, newState }) => {
    const plot = mostInSight(figure.root, ".exhibit .plot");
    if (newState === "open" && target.closest(".share-bar"))
      figure.send(id, "see", plot?.dataset.id ?? "");
  };
  figure.root.addEventListener("beforetoggle", see, { capture: true });
  function write({ view, fragment, stale }) {
    const address = withFragment(stale ? location.hash : fragment, figure.site?.address(view));
    const entry = [{ place: view }, "", address];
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
      if (block.destination && figure.site) figure.site.go(block.destination);
      else if (block.destination) location.assign(block.destination + location.search);
      clearTimeout(refresh);
      if (block.stale) refresh = setTimeout(figure.poll, PAUSE_MILLISECONDS);
      if (figure.settled && !block.destination) write(block);
      startAfresh(block.opening);
      frame(figure.isPreview && location.hash ? [] : block.cameras);
    },
    remove() {
      clearTimeout(timer);
      clearTimeout(refresh);
    },
  };
}

export function CopyView(figure, { kind }) {
  const button = element("button");
  const field = element(kind === "link" ? "input" : "textarea", { readOnly: true, hidden: true });
  field.ariaLabel = `The ${kind}`;
  let shown = {};
  button.onclick = async () => {
    if (!figure.settled) await figure.painted(({ settled }) => settled);
    field.value = {
      link: () => withFragment(shown.text),
      block: () => shown.text,
      script: () => shown.text,
      snippet: () => snippet(shown, figure.root),
    }[kind]();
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
      if (block.text !== shown.text || block.figure !== shown.figure) field.hidden = true;
      if (button.textContent !== block.label) button.textContent = block.label;
      shown = block;
    },
  };
}
