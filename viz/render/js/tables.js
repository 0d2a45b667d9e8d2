import { spanNode } from "raolab/blocks.js";
import { element, scrollByKeys, whenChanged } from "raolab/dom.js";

/** Touch only what differs: that is less to lay out, and a click on a live table still lands. */
function morph(parent, children) {
  const old = [...parent.childNodes];
  if (old.length !== children.length) return parent.replaceChildren(...children);
  for (const [at, child] of children.entries()) {
    if (old[at].isEqualNode(child)) continue;
    if (old[at].cloneNode().isEqualNode(child.cloneNode())) morph(old[at], [...child.childNodes]);
    else old[at].replaceWith(child);
  }
}

/** Change an element's children, and keep the focus on the button in the same position. */
function refill(parent, ...children) {
  const buttons = () => [...parent.querySelectorAll("button")];
  const focused = buttons().indexOf(parent.getRootNode().activeElement);
  morph(parent, children);
  buttons()[focused]?.focus({ preventScroll: true });
}

export function TableView(figure, { id, style }) {
  const table = element("table");
  const content = (cell) => spanNode(cell, figure.theme);

  /** A column of names with swatches lines up on those. */
  function aligned({ rows }, cells) {
    for (const [column, cell] of cells.entries())
      if (rows[0]?.[column]?.swatch) cell.className = "named";
    return cells;
  }

  function heading(block, cell, column) {
    if (!block.on_sort) return element(cell === "" ? "td" : "th", {}, content(cell));
    const onclick = () => figure.send(id, "sort", column);
    const [sortedBy, descending] = block.order ?? [];
    const ariaSort = sortedBy !== column ? null : descending ? "descending" : "ascending";
    return element("th", { ariaSort }, element("button", { onclick }, content(cell)));
  }

  function row(block, cells, index) {
    const nodes = cells.map(content);
    const line = element("tr", { className: block.marked.includes(index) ? "marked" : "" });
    if (block.on_pick) {
      nodes[0] = element("button", {}, nodes[0]);
      line.dataset.row = index;
      line.onclick = () => figure.send(id, "pick", index);
    }
    line.title = cells[0].text ?? cells[0];
    const cellNodes = nodes.map((node) => element("td", {}, node));
    line.append(...aligned(block, cellNodes));
    return line;
  }

  const update = whenChanged((block) => {
    const header = block.header.map((cell, column) => heading(block, cell, column));
    table.className = block.on_pick ? "pickable" : "";
    refill(
      table,
      ...(header.length
        ? [element("thead", {}, element("tr", {}, ...aligned(block, header)))]
        : []),
      element("tbody", {}, ...block.rows.map((cells, index) => row(block, cells, index))),
    );
    const marked = table.querySelector(".marked");
    if (style === "sheet" && marked && block.marked.length === 1) reveal(marked);
  });

  /** Only the table scrolls. On a phone, `scrollIntoView` would also move the page to it. */
  function reveal(line) {
    const { top, bottom } = line.getBoundingClientRect();
    const inside = frame.getBoundingClientRect().top + frame.clientTop;
    const above = top - inside - (table.tHead?.offsetHeight ?? 0);
    frame.scrollTop += Math.min(above, Math.max(bottom - inside - frame.clientHeight, 0));
  }

  const frame = element("div", { className: `table ${style}` }, table);
  if (style === "sheet") frame.tabIndex = 0;
  else scrollByKeys(frame);
  return { element: frame, update };
}

/** Names in a long list tend to differ at their ends, so a long one loses its middle. */
function elided(name) {
  const letters = [...name];
  return letters.length > 14 ? [...letters.slice(0, 6), "…", ...letters.slice(-6)].join("") : name;
}

/** A matrix never shrinks its names past reading. It scrolls, and can open over the whole window. */
export function MatrixView(figure, { id }) {
  const grid = element("div", { className: "matrix" });
  const enlarge = element("button", { className: "enlarge" }, "Enlarge");
  const pane = element("div", { className: "matrix-pane" }, grid);
  const frame = element("div", { className: "matrix-frame" }, pane);
  const shrink = () => pane.popover && pane.hidePopover();
  enlarge.onclick = () => {
    if (pane.popover) return shrink();
    pane.popover = "auto";
    pane.showPopover();
    enlarge.textContent = "Close";
  };
  pane.ontoggle = ({ newState }) => {
    if (newState === "open") return;
    pane.popover = null;
    enlarge.textContent = "Enlarge";
  };
  const corner = element("span", { className: "corner" }, enlarge);
  // The names of the cell under the pointer light up, with their row and column.
  grid.onpointerover = ({ target }) => {
    const { row, column } = target.closest("button")?.dataset ?? {};
    for (const name of grid.querySelectorAll(".true, .given"))
      name.classList.toggle("lit", name.dataset.at === (name.matches(".true") ? row : column));
  };
  grid.onpointerleave = grid.onpointerover;
  const content = element("div", { className: "cells" });
  grid.append(content, corner);

  const update = whenChanged(({ names, cells, marked, order, dense }) => {
    grid.style.setProperty("--size", names.length);
    grid.style.setProperty("--letters", Math.max(...names.map((name) => name.length)));
    grid.classList.toggle("dense", dense);
    const label = (at, className, area) => {
      const name = element("span", { title: names[at] }, dense ? elided(names[at]) : names[at]);
      const strip = element("span", { className, style: `grid-area: ${area}` }, name);
      strip.dataset.at = at;
      return strip;
    };
    const cell = ([row, column, count, share]) => {
      const percent = Math.round(100 * share);
      const description = `${names[row]} taken for ${names[column]}: ${count}`;
      const title = `${description} (${percent} %)`;
      const button = element("button", { ariaLabel: description, title });
      const number = dense ? (row !== column && percent) || "" : count.toLocaleString("en");
      button.append(element("span", {}, number));
      button.className = `${row === column ? "right" : "wrong"} ${share > 0.55 ? "deep" : ""}`;
      const area = `${order.indexOf(row) + 1} / ${order.indexOf(column) + 2}`;
      button.style.cssText = `grid-area: ${area}; --share: ${share}`;
      button.ariaPressed = marked?.[0] === row && marked[1] === column;
      Object.assign(button.dataset, { row, column });
      button.onclick = () => {
        shrink(); // What the cell holds is shown on the page behind.
        figure.send(id, "pick", [row, column]);
      };
      return button;
    };
    refill(
      content,
      element("span", { className: "ground" }),
      ...order.map((at, place) => label(at, "true", `${place + 1} / 1 / auto / -1`)),
      ...order.map((at, place) => label(at, "given", `1 / ${place + 2} / -1`)),
      ...cells.map(cell),
    );
  });
  return { element: frame, update };
}
