import { clamp, element, nextGesture, whenChanged } from "raolab/dom.js";
import { inFull, numberBox } from "raolab/exact.js";

/** A track, and beside it the value in a box that can be typed in. */
export function SliderView(figure, { id, label, hint, step, log, bounds: [lowest] }) {
  const input = element("input", { type: "range", step: log ? 0.01 : step, ariaLabel: label });
  const box = numberBox(lowest);
  const marks = element("span", { className: "marks" });
  const along = (value) => (log ? Math.log10(value) : value);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step)));
  function text(value) {
    const usual = log ? String(Number(value.toPrecision(3))) : value.toFixed(decimals);
    const isExact = Math.abs(usual - value) <= 1e-12 * Math.abs(value);
    return (!isExact && inFull(value)) || usual.replace("-", "−");
  }
  let shown = "";
  /** The box holds the user's text, which no scene may overwrite. */
  let editing = false;
  const fit = () => box.style.setProperty("--letters", box.value.length);
  function restore() {
    editing = false;
    Object.assign(box, { value: shown, ariaInvalid: null });
    fit();
  }
  const show = whenChanged((value) => {
    input.ariaValueText = shown = text(value);
    if (!editing) restore();
  });
  async function submit(leaving) {
    if (!editing) return;
    const typed = box.value;
    editing = false;
    const { notice } = await figure.send(id, "type", [typed]);
    await figure.painted();
    if (editing) return;
    if (!notice || leaving || !box.matches(":focus")) return restore();
    editing = true;
    Object.assign(box, { value: typed, ariaInvalid: true }).select();
  }
  box.oninput = () => {
    editing = true;
    box.ariaInvalid = null;
    fit();
  };
  box.onblur = () => (box.ariaInvalid ? restore() : submit(true));
  box.onkeydown = ({ key }) => {
    if (key === "Enter") submit(false);
    if (key !== "Escape") return;
    restore();
    box.blur();
  };
  let bounds;
  let gesture = nextGesture();
  input.onchange = () => {
    gesture = nextGesture();
  };
  input.oninput = () => {
    const value = log ? Number((10 ** input.valueAsNumber).toPrecision(2)) : input.valueAsNumber;
    show(clamp(value, ...bounds));
    figure.send(id, "set", clamp(value, ...bounds), { gesture });
  };
  const layOut = whenChanged((block) => {
    const [min, max] = block.bounds.map(along);
    Object.assign(input, { min, max });
    const mark = ([at, name]) =>
      element("span", { style: `left: ${(100 * (along(at) - min)) / (max - min)}%` }, name);
    const inRange = ([at]) => at >= block.bounds[0] && at <= block.bounds[1];
    marks.replaceChildren(...block.marks.filter(inRange).map(mark));
  });
  const nameBox = whenChanged(([name, ends]) => {
    const [low, high] = ends.map((end) => inFull(end) ?? text(end));
    Object.assign(box, { ariaLabel: name, title: `Type a value from ${low} to ${high}` });
  });
  const name = element("span", {}, label);
  const track = element("span", { className: "track" }, input, marks);
  return {
    element: element("div", { className: "field", title: hint }, name, track, box),
    update(block) {
      const fresh = String(bounds) !== String(block.bounds);
      bounds = block.bounds;
      layOut({ bounds, marks: block.marks });
      if (name.textContent !== block.label) input.ariaLabel = name.textContent = block.label;
      nameBox([block.label, bounds]);
      if (!figure.settled && !fresh) return;
      if (!input.matches(":active")) input.value = along(block.value);
      show(block.value);
    },
  };
}
