import { element } from "./dom.js";
import { reconcile, whenChanged } from "./tree.js";

// A control shows the user's choice at once. It takes its value from a scene only once that
// scene has caught up, or an answer to an older request would flick it back.

export function ChoiceView(figure, block) {
  return block.style === "menu" ? dropDown(figure, block) : segments(figure, block);
}

function dropDown(figure, { id }) {
  const name = element("span");
  const select = element("select", {
    onchange: () => figure.send(id, "choose", select.selectedIndex),
  });
  const fill = whenChanged(({ label, options, hint }) => {
    name.textContent = label;
    Object.assign(select, { ariaLabel: label, title: hint });
    select.replaceChildren(...options.map((option) => element("option", {}, option)));
  });
  return {
    element: element("label", { className: "field" }, name, select),
    update({ label, options, hint, chosen }) {
      const before = select.firstChild;
      fill({ label, options, hint });
      const due = figure.settled || before !== select.firstChild;
      if (due && select.selectedIndex !== chosen) select.selectedIndex = chosen;
    },
  };
}

function segments(figure, { id, style }) {
  const group = element("div", { className: style, role: "group" });
  const fill = whenChanged(({ label, options, hint }) => {
    Object.assign(group, { ariaLabel: label, title: hint });
    const button = (option, index) =>
      element("button", { onclick: () => figure.send(id, "choose", index) }, option);
    group.replaceChildren(...options.map(button));
  });
  const update = whenChanged(({ label, options, hint, chosen }) => {
    fill({ label, options, hint });
    for (const [index, button] of [...group.children].entries()) {
      button.ariaPressed = index === chosen;
    }
  });
  return { element: group, update };
}

export function ToggleView(figure, { id, label, style, hint, value }) {
  if (style === "button") {
    const button = element("button", { title: hint }, label);
    const update = whenChanged((block) => {
      button.ariaPressed = block.value;
      button.onclick = () => figure.send(id, "set", !block.value);
    });
    return { element: button, update };
  }
  const box = element("input", { type: "checkbox", checked: value });
  box.onchange = () => figure.send(id, "set", box.checked);
  return {
    element: element("label", { className: "check", title: hint }, box, label),
    update(block) {
      if (figure.settled) box.checked = block.value;
    },
  };
}

export function SliderView(figure, { id, label, hint, bounds, step, value }) {
  const [min, max] = bounds;
  const input = element("input", { type: "range", min, max, step, value, ariaLabel: label });
  const output = element("output");
  const marks = element("span", { className: "marks" });
  const decimals = Math.max(0, Math.ceil(-Math.log10(step)));
  const show = whenChanged((shown) => {
    output.textContent = shown.toFixed(decimals);
  });
  input.oninput = () => {
    show(input.valueAsNumber);
    figure.send(id, "set", input.valueAsNumber);
  };
  const placeMarks = whenChanged((list) =>
    marks.replaceChildren(
      ...list.map(([at, name]) =>
        element("span", { style: `left: ${(100 * (at - min)) / (max - min)}%` }, name),
      ),
    ),
  );
  const track = element("span", { className: "track" }, input, marks);
  return {
    element: element("div", { className: "field", title: hint }, label, track, output),
    update(block) {
      if (figure.settled && input.valueAsNumber !== block.value) input.value = block.value;
      show(input.valueAsNumber);
      placeMarks(block.marks);
    },
  };
}

export function ButtonView(figure, { id, shortcut }) {
  const button = element("button", { onclick: () => figure.send(id, "press") });
  const onKey = (event) => {
    const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || letter !== shortcut) return;
    event.preventDefault();
    button.click();
  };
  if (shortcut) window.addEventListener("keydown", onKey, { signal: figure.removed });
  return {
    element: button,
    update: whenChanged(({ label, enabled, hint }) =>
      Object.assign(button, { textContent: label, disabled: !enabled, title: hint }),
    ),
    remove: () => window.removeEventListener("keydown", onKey),
  };
}

export function MenuView(figure, { label }) {
  const card = element("div", { className: "menu-card", popover: "auto" });
  const button = element("button", { className: "opens", popoverTargetElement: card }, label);
  card.onbeforetoggle = () => {
    const { left, bottom } = button.getBoundingClientRect();
    card.style.top = `${bottom + 6}px`;
    card.style.left = `min(${left}px, 100vw - var(--menu-width) - 8px)`;
  };
  return {
    element: element("div", {}, button, card),
    update: (block) => reconcile(card, block.children, figure),
    remove: () => reconcile(card, [], figure),
  };
}
