import { element, isTyping, whenChanged } from "raolab/dom.js";

// A control shows the user's choice at once. It takes its value from a scene only once that
// scene has caught up, or an answer to an older request would flick it back.

export function ChoiceView(figure, block) {
  return block.style === "menu" ? dropDown(figure, block) : segments(figure, block);
}

function dropDown(figure, { id }) {
  const name = element("span");
  const select = element("select", {
    onchange() {
      fit();
      figure.send(id, "choose", select.selectedIndex);
    },
  });
  const field = element("label", { className: "field" }, name, select);
  // The style sheet sizes a toolbar's menu by this text.
  const fit = () => {
    const text = select.selectedOptions[0]?.text ?? "";
    if (field.dataset.chosen !== text) field.dataset.chosen = text;
  };
  const fill = whenChanged(({ label, options, hint }) => {
    name.textContent = label;
    Object.assign(select, { ariaLabel: label, title: hint });
    select.replaceChildren(...options.map((option) => element("option", {}, option)));
  });
  return {
    element: field,
    update({ label, options, hint, chosen }) {
      const before = select.firstChild;
      fill({ label, options, hint });
      const due = figure.settled || before !== select.firstChild;
      if (due && select.selectedIndex !== chosen) select.selectedIndex = chosen;
      fit();
    },
  };
}

/** Scroll a list, and nothing round it, to an item that is out of sight. */
function centreOn(list, item) {
  const [outer, inner] = [list, item].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    list.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.right > outer.right)
    list.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
}

function segments(figure, { id, style }) {
  const group = element("div", { className: style, role: "group" });
  const fill = whenChanged(({ label, options, hint }) => {
    Object.assign(group, { ariaLabel: label, title: hint });
    const button = (option, index) =>
      element("button", { onclick: () => figure.send(id, "choose", index) }, option);
    group.replaceChildren(...options.map(button));
  });
  const update = whenChanged(({ label, options, hint, chosen, headings }) => {
    fill({ label, options, hint });
    for (const [index, button] of [...group.children].entries()) {
      button.ariaPressed = index === chosen;
      if (headings[index]) button.dataset.part = headings[index];
      else delete button.dataset.part;
    }
    if (style === "contents") requestAnimationFrame(() => centreOn(group, group.children[chosen]));
  });
  return { element: group, update };
}

export function ToggleView(figure, { id, label, style, hint, value }) {
  if (style === "button") {
    const button = element("button", { title: hint }, label);
    const update = whenChanged((block) => {
      if (button.textContent !== block.label) button.textContent = block.label;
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

export function ButtonView(figure, { id, shortcut, primary }) {
  const button = element("button", { onclick: () => figure.send(id, "press") });
  button.classList.toggle("primary", primary);
  const onKey = (event) => {
    const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || letter !== shortcut) return;
    if (isTyping(event.composedPath()[0])) return;
    event.preventDefault();
    button.click();
  };
  if (shortcut) figure.scope.addEventListener("keydown", onKey, { signal: figure.removed });
  return {
    element: button,
    update: whenChanged(({ label, enabled, hint }) =>
      Object.assign(button, { textContent: label, disabled: !enabled, title: hint }),
    ),
    remove: () => figure.scope.removeEventListener("keydown", onKey),
  };
}

/** A button, and the card that it opens under itself. */
function opener() {
  const card = element("div", { className: "menu-card", popover: "auto" });
  const button = element("button", { className: "opens", popoverTargetElement: card });
  card.onbeforetoggle = () => {
    const { left, bottom } = button.getBoundingClientRect();
    card.style.top = `${bottom + 6}px`;
    card.style.maxHeight = `calc(100vh - ${bottom + 18}px)`;
    card.style.left = `min(${left}px, 100vw - var(--menu-width) - 8px)`;
  };
  return [button, card];
}

export function MenuView(figure) {
  const [button, card] = opener();
  return {
    element: element("div", {}, button, card),
    update({ label, children }) {
      if (button.textContent !== label) button.textContent = label;
      figure.reconcile(card, children);
    },
    remove: () => figure.reconcile(card, []),
  };
}

export function PicksView(figure, { id, bounds }) {
  const [button, card] = opener();
  const [name, summary] = [element("span"), element("span")];
  button.append(summary);
  let boxes = [];
  const ticked = () => [...boxes.keys()].filter((at) => boxes[at].checked);
  const keepWithinBounds = () => {
    if (!bounds) return;
    const count = ticked().length;
    for (const box of boxes) box.disabled = box.checked ? count <= bounds[0] : count >= bounds[1];
  };
  const send = () => {
    keepWithinBounds();
    figure.send(id, "set", ticked());
  };
  const every = (text, checked) => {
    const onclick = () => {
      for (const box of boxes) box.checked = checked;
      send();
    };
    return element("button", { onclick }, text);
  };
  const fill = whenChanged((options) => {
    boxes = options.map(() => element("input", { type: "checkbox", onchange: send }));
    card.replaceChildren(
      bounds
        ? element("div", { className: "note" }, `Pick ${bounds[0]} to ${bounds[1]}.`)
        : element("div", { className: "cluster" }, every("All", true), every("None", false)),
      ...options.map((text, at) => element("label", { className: "check" }, boxes[at], text)),
    );
  });
  return {
    element: element("div", { className: "field" }, name, button, card),
    update({ label, options, picked }) {
      const before = boxes;
      fill(options);
      name.textContent = label;
      const names = picked.map((at) => options[at]).join(", ") || "None";
      const all = picked.length === options.length;
      const counted = all ? `All ${picked.length}` : `${picked.length} of ${options.length}`;
      const tooLong = names.length > (button.closest(".toolbar") ? 18 : 32);
      summary.textContent = picked.length > 1 && tooLong ? counted : names;
      button.title = names;
      button.ariaLabel = `${label}: ${summary.textContent}`;
      if (!figure.settled && before === boxes) return;
      for (const [at, box] of boxes.entries()) box.checked = picked.includes(at);
      keepWithinBounds();
    },
  };
}

export function CountView(figure, { id, label, bounds: [min, max], value }) {
  const input = element("input", { type: "number", min, max, value, required: true });
  input.onchange = () => input.reportValidity() && figure.send(id, "set", input.valueAsNumber);
  return {
    element: element("label", { className: "field" }, element("span", {}, label), input),
    update(block) {
      if (figure.settled && !input.matches(":focus")) input.value = block.value;
    },
  };
}
