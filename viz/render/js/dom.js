export const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/** An element with properties and children. Strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function svgElement(tag, attributes = {}, ...children) {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  created.append(...children);
  return created;
}

/** A button that shows one path on a 16×16 grid. */
export function iconButton(label, outline, onclick) {
  const svg = svgElement("svg", { viewBox: "0 0 16 16" }, svgElement("path", { d: outline }));
  return element("button", { className: "icon", ariaLabel: label, title: label, onclick }, svg);
}

/** Whether an element takes letters, and Ctrl-Z, for itself. */
export function isTyping(focused) {
  return focused.matches(":read-write");
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** Wrap an update so that it runs only when its argument differs from the last. */
export function whenChanged(update) {
  let last;
  return (value) => {
    const text = JSON.stringify(value);
    if (text !== last) update(value);
    last = text;
  };
}

// From the clock, so that a reloaded page does not continue an old gesture.
let gestures = Date.now();

/** Events that carry the same gesture are one step to undo. */
export function nextGesture() {
  return ++gestures;
}

/** While its content is wider than a frame, the Tab key stops there, so that arrows scroll it. */
export function scrollByKeys(frame) {
  const observer = new ResizeObserver(() => {
    if (frame.scrollWidth > frame.clientWidth) frame.tabIndex = 0;
    else frame.removeAttribute("tabindex");
  });
  for (const each of [frame, ...frame.children]) observer.observe(each);
}
