import { spanNode } from "raolab/blocks.js";
import { element, whenChanged } from "raolab/dom.js";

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
    line.append(...nodes.map((node) => element("td", {}, node)));
    return line;
  }

  const update = whenChanged((block) => {
    const header = block.header.map((cell, column) => heading(block, cell, column));
    table.className = block.on_pick ? "pickable" : "";
    refill(
      table,
      ...(header.length ? [element("thead", {}, element("tr", {}, ...header))] : []),
      element("tbody", {}, ...block.rows.map((cells, index) => row(block, cells, index))),
    );
    const marked = table.querySelector(".marked");
    if (style === "sheet" && marked && block.marked.length === 1) {
      marked.scrollIntoView({ block: "nearest" });
    }
  });
  const frame = element("div", { className: `table ${style}` }, table);
  if (style === "sheet") frame.tabIndex = 0;
  return { element: frame, update };
}

export function MatrixView(figure, { id }) {
  const grid = element("div", { className: "matrix" });
  const update = whenChanged(({ names, cells, marked }) => {
    grid.style.setProperty("--size", names.length);
    grid.classList.toggle("dense", names.length > 14);
    const label = (name, className, area) =>
      element("span", { className, title: name, style: `grid-area: ${area}` }, name);
    const cell = ([row, column, count, share]) => {
      const description = `${names[row]} taken for ${names[column]}: ${count}`;
      const button = element("button", { ariaLabel: description, title: description });
      button.append(element("span", {}, count.toLocaleString("en")));
      button.className = `${row === column ? "right" : "wrong"} ${share > 0.55 ? "deep" : ""}`;
      button.style.cssText = `grid-area: ${row + 1} / ${column + 2}; --share: ${share}`;
      button.ariaPressed = marked?.[0] === row && marked[1] === column;
      button.onclick = () => figure.send(id, "pick", [row, column]);
      return button;
    };
    refill(
      grid,
      element("span", { className: "ground" }),
      ...names.map((name, at) => label(name, "true", `${at + 1} / 1`)),
      ...names.map((name, at) => label(name, "given", `${names.length + 1} / ${at + 2}`)),
      ...cells.map(cell),
    );
  });
  return { element: element("div", { className: "matrix-frame" }, grid), update };
}
