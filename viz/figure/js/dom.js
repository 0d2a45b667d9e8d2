/** An element with properties and children. Strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** A button that shows one path on a 16×16 grid. */
export function iconButton(label, outline, onclick) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outline);
  return element("button", { className: "icon", ariaLabel: label, title: label, onclick }, svg);
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
