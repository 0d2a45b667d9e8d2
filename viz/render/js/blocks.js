import { element, whenChanged } from "raolab/dom.js";
import { behaveAsPage } from "raolab/reading.js";

/** Safari's keyboard reaches a part that scrolls only if that can take the focus. */
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries)
    target.tabIndex = target.scrollHeight > target.clientHeight ? 0 : -1;
});

export function GroupView(figure, { id, style }) {
  const group = element(style === "fold" ? "details" : "div", { className: style });
  const leave = style === "article" ? behaveAsPage(group, id, figure) : null;
  if (group.classList.contains("beside")) scrollers.observe(group);
  return {
    element: group,
    update(block) {
      if (block.columns) group.style.setProperty("--columns", block.columns);
      if (block.aspect) group.style.setProperty("--aspect", block.aspect);
      figure.reconcile(group, block.children);
    },
    remove() {
      leave?.();
      scrollers.unobserve(group);
      figure.reconcile(group, []);
    },
  };
}

export function spanNode(span, theme) {
  if (typeof span === "string") return span;
  const node = element("span", { className: span.bold ? "span bold" : "span" }, span.text);
  if (span.colour !== null) node.style.setProperty("--colour", theme.css(span.colour));
  if (span.aside) node.classList.add("aside");
  if (span.swatch) node.prepend(element("i", { className: `swatch ${span.swatch}` }));
  for (const [colour, share] of span.shares.entries()) {
    node.classList.add("shares");
    node.append(element("i", { style: `flex: ${share}; background: ${theme.css(colour)}` }));
    node.title += `${(100 * share).toFixed(1)} %  `;
  }
  if (span.tag) node.append(element("small", { className: "tag" }, span.tag));
  if (span.bar !== null) {
    node.classList.add("bar");
    node.style.setProperty("--share", `${100 * span.bar}%`);
  }
  return node;
}

export function TextView({ theme }, { role }) {
  const tag = { title: "h1", heading: "h2", summary: "summary" }[role] ?? "p";
  const text = element(tag, { className: role });
  if (role === "status") text.role = role;
  const update = whenChanged(({ spans }) =>
    text.replaceChildren(...[spans].flat().map((span) => spanNode(span, theme))),
  );
  return { element: text, update };
}

export function ProgressView(figure) {
  const [label, bar] = [element("span"), element("progress")];
  let timer = 0;
  const remove = () => clearInterval(timer);
  const pace = whenChanged((pause) => {
    remove();
    timer = setInterval(figure.poll, 1000 * pause);
  });
  figure.removed.addEventListener("abort", remove);
  const shown = element("label", { className: "progress" }, label, bar);
  return {
    element: shown,
    update: whenChanged((block) => {
      pace(block.pause);
      shown.hidden = block.quiet;
      label.textContent = block.label;
      if (block.share === null) bar.removeAttribute("value");
      else bar.value = block.share;
    }),
    remove,
  };
}

export function ThumbnailView(figure, { id, on_press }) {
  const [canvas, caption] = [element("canvas", { role: "img" }), element("small")];
  const frame = element(on_press ? "button" : "div", { className: "thumbnail" }, canvas, caption);
  if (on_press) frame.onclick = () => figure.send(id, "press");
  const update = whenChanged((block) => {
    const bitmap = figure.arrays.get(block.bitmap);
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    canvas.classList.toggle("coarse", bitmap.width <= 48);
    canvas.ariaLabel = frame.title = block.description;
    caption.textContent = block.caption;
    frame.classList.toggle("marked", block.marked);
  });
  return { element: frame, update };
}
