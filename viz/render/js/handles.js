import { clamp, element, nextGesture } from "raolab/dom.js";
import { openCard, snapping, textOf } from "raolab/exact.js";
import { overlap } from "raolab/labels.js";

const CAPTION_SIDES = { above: [0, -1], below: [0, 1], right: [1, 0], left: [-1, 0] };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_PIXELS = { plain: 4, shifted: 24 };
/** Key presses this close together are one gesture, and one step to undo. */
const KEY_BURST_MILLISECONDS = 700;
/** A press that moves no more than this leaves the handle exactly where it is. */
const STILL_PIXELS = { mouse: 1.5, pen: 4, touch: 6 };

function withinPlot({ projection: { area } }, px, py) {
  return [clamp(px, area.left, area.right), clamp(py, area.top, area.bottom - 2)];
}

/** Keep a pixel in the plot, and report it as the place that `target` is dragged to. */
export function sendDrag(plot, target, px, py, { gesture, ...details }) {
  const pixel = withinPlot(plot, px, py);
  plot.figure.send(
    target,
    "drag",
    { place: plot.projection.place(...pixel), ...details },
    { gesture },
  );
  return pixel;
}

/** Each caption takes the first side of its handle where it covers no other caption or handle. */
export function separateCaptions(handles, scale) {
  const named = handles.filter(({ layer, element }) => layer.caption && !element.hidden);
  const taken = named.map(({ pixel }) => [...pixel, 8, 8]);
  for (const { pixel, layer, caption } of named.sort((a, b) => a.pixel[1] - b.pixel[1])) {
    const [halfWidth, halfHeight] = [(3.6 * layer.caption.length + 5) * scale, 8 * scale];
    const room = ([right, down]) => [
      pixel[0] + right * (halfWidth + 12),
      pixel[1] + down * (halfHeight + 12),
      halfWidth,
      halfHeight,
    ];
    const isFree = (side) => !taken.some((other) => overlap(room(CAPTION_SIDES[side]), other));
    const side = Object.keys(CAPTION_SIDES).find(isFree) ?? "above";
    taken.push(room(CAPTION_SIDES[side]));
    caption.className = `caption ${side}`;
  }
}

/** A handle moves at once, and takes its place from the scene again when that has caught up. */
export class Handle {
  constructor(plot, id) {
    this.plot = plot;
    this.caption = element("span", { className: "caption" });
    this.values = element("span", { className: "values", hidden: true });
    this.element = element("button", {}, this.caption, this.values);
    this.element.dataset.handle = id;
    this.element.onpointerdown = (event) => this.grab(event, true);
    this.element.onkeydown = (event) => this.onKey(event);
    this.element.ondblclick = () => this.touched || this.dragged || this.type();
    // A click with no count is Enter or Space.
    this.element.onclick = ({ detail }) => {
      if (!detail || (this.touched && !this.dragged)) this.type();
    };
    this.element.onblur = () => this.showValues(false);
    this.nudges = Promise.resolve();
  }

  update(layer) {
    const { figure, projection } = this.plot;
    this.layer = layer;
    this.element.className = `handle ${layer.shape}`;
    const values = layer.exact.map(({ name, value }) => `${name} = ${textOf(value)}`).join(", ");
    if (!this.values.hidden) this.values.textContent = values;
    this.element.title = `${layer.label}\n${values}\nDouble-click, or press Enter, to type`;
    const named = layer.label.toLowerCase().includes(layer.caption.toLowerCase());
    this.element.ariaLabel = named ? layer.label : `${layer.label}: ${layer.caption}`;
    this.element.style.setProperty("--colour", figure.theme.css(layer.colour));
    if (this.caption.textContent !== layer.caption) this.caption.textContent = layer.caption;
    if ((this.held && !this.snaps) || (this.ahead && !figure.settled)) return;
    this.ahead = false;
    this.show([projection.x(layer.place[0]), projection.y(layer.place[1])]);
  }

  show(pixel) {
    this.pixel = pixel;
    this.element.hidden = !this.plot.projection.contains(...pixel, 1);
    this.element.style.transform = `translate(${pixel[0]}px, ${pixel[1]}px)`;
  }

  /** While it snaps, a handle says where it has landed. */
  showValues(shown) {
    this.snaps = shown;
    this.values.hidden = !shown;
    if (!shown) this.values.textContent = "";
  }

  type() {
    const { plot, layer } = this;
    const { figure } = plot;
    const box = element("input", { type: "checkbox", checked: snapping.on });
    box.onchange = () => snapping.set(figure, box.checked);
    openCard(figure, this.element, {
      id: layer.id,
      title: layer.label.split(/[:.] /)[0],
      quantities: layer.exact,
      extras: [element("label", { className: "check" }, box, "Snap drags to round values")],
      onTaken: async () => {
        await figure.painted();
        plot.reveal(this);
        // A handle that was out of view for a moment has lost the focus.
        requestAnimationFrame(() => {
          if (!this.element.getRootNode().activeElement?.matches("input, select, button"))
            this.element.focus({ preventScroll: true });
        });
      },
    });
  }

  /** Only Python knows which places have round values, so the handle waits for the scene. */
  snapTo(px, py) {
    const { figure, projection } = this.plot;
    const pixel = withinPlot(this.plot, px, py);
    const value = { place: projection.place(...pixel), pixel: projection.pixelAt(...pixel) };
    this.ahead = false;
    this.showValues(true);
    figure.send(this.layer.id, "snap", value, { gesture: this.gesture });
  }

  /** Go on to the next round value. Each step starts where the one before it has ended. */
  nudge([right, down]) {
    const { plot, gesture } = this;
    const value = { pixel: plot.projection.pixelAt(...this.pixel), towards: [right, -down] };
    this.showValues(true);
    this.nudges = this.nudges.then(async () => {
      await plot.figure.send(this.layer.id, "nudge", value, { gesture });
      plot.figure.painted().then(() => plot.reveal(this));
    });
  }

  moveTo(px, py) {
    this.ahead = true;
    this.showValues(false);
    this.show(sendDrag(this.plot, this.layer.id, px, py, { gesture: this.gesture }));
  }

  /** Follow a pointer until it lifts: keeping the offset of the press, or jumping to it. */
  grab(press, keepOffset) {
    if (press.button) return;
    const [x, y] = this.plot.pixelOf(press);
    if (!keepOffset) this.show([x, y]);
    const [dx, dy] = [this.pixel[0] - x, this.pixel[1] - y];
    Object.assign(this, { held: true, gesture: nextGesture(), lastKeyAt: undefined });
    Object.assign(this, { dragged: false, touched: press.pointerType !== "mouse" });
    press.preventDefault();
    this.element.focus({ preventScroll: true, focusVisible: false });
    this.element.setPointerCapture(press.pointerId);
    this.element.onpointermove = (event) => {
      const [px, py] = this.plot.pixelOf(event);
      this.dragged ||= Math.hypot(px - x, py - y) > (STILL_PIXELS[press.pointerType] ?? 0);
      if (!this.dragged) return;
      if (event.shiftKey || event.altKey || snapping.on) this.snapTo(px + dx, py + dy);
      else this.moveTo(px + dx, py + dy);
    };
    this.element.onpointerup = this.element.onpointercancel = () => {
      this.held = false;
      this.showValues(false);
      this.element.onpointermove = null;
      this.plot.figure.redraw(this.plot);
    };
  }

  onKey(event) {
    if (this.layer.on_delete && ["Delete", "Backspace"].includes(event.key)) {
      this.plot.figure.send(this.layer.id, "delete");
    }
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    if (!(event.timeStamp - this.lastKeyAt < KEY_BURST_MILLISECONDS)) this.gesture = nextGesture();
    this.lastKeyAt = event.timeStamp;
    if (event.altKey || snapping.on) return this.nudge(arrow);
    const pixels = event.shiftKey ? KEY_PIXELS.shifted : KEY_PIXELS.plain;
    this.moveTo(this.pixel[0] + arrow[0] * pixels, this.pixel[1] + arrow[1] * pixels);
  }
}
