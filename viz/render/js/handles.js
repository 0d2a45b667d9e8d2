import { clamp, element, nextGesture } from "raolab/dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_PIXELS = { plain: 4, shifted: 24 };
/** Key presses this close together are one gesture, and one step to undo. */
const KEY_BURST_MILLISECONDS = 700;

/** Keep a pixel in the plot, and report it as the place that `target` is dragged to. */
export function sendDrag(plot, target, px, py, { gesture, ...details }) {
  const { left, right, top, bottom } = plot.projection.area;
  const pixel = [clamp(px, left, right), clamp(py, top, bottom - 2)];
  plot.figure.send(
    target,
    "drag",
    { place: plot.projection.place(...pixel), ...details },
    { gesture },
  );
  return pixel;
}

/** Put a caption under its handle where, above it, it would cover another handle or caption. */
export function separateCaptions(handles) {
  const named = handles.filter(({ layer }) => layer.caption);
  for (const handle of named) {
    const covers = ({ pixel, layer }) =>
      pixel[1] < handle.pixel[1] &&
      handle.pixel[1] - pixel[1] < 38 &&
      Math.abs(pixel[0] - handle.pixel[0]) < 4 * (layer.caption + handle.layer.caption).length + 8;
    handle.caption.classList.toggle("below", named.some(covers));
  }
}

/** A handle moves at once, and takes its place from the scene again when that has caught up. */
export class Handle {
  constructor(plot, id) {
    this.plot = plot;
    this.caption = element("span", { className: "caption" });
    this.element = element("button", {}, this.caption);
    this.element.dataset.handle = id;
    this.element.onpointerdown = (event) => this.grab(event, true);
    this.element.onkeydown = (event) => this.onKey(event);
  }

  update(layer) {
    const { figure, projection } = this.plot;
    this.layer = layer;
    this.element.className = `handle ${layer.shape}`;
    this.element.title = layer.label;
    const named = layer.label.toLowerCase().includes(layer.caption.toLowerCase());
    this.element.ariaLabel = named ? layer.label : `${layer.label}: ${layer.caption}`;
    this.element.style.setProperty("--colour", figure.theme.css(layer.colour));
    if (this.caption.textContent !== layer.caption) this.caption.textContent = layer.caption;
    if (this.held || (this.ahead && !figure.settled)) return;
    this.ahead = false;
    this.show([projection.x(layer.place[0]), projection.y(layer.place[1])]);
  }

  show(pixel) {
    this.pixel = pixel;
    this.element.hidden = !this.plot.projection.contains(...pixel, 1);
    this.element.style.transform = `translate(${pixel[0]}px, ${pixel[1]}px)`;
  }

  moveTo(px, py) {
    this.ahead = true;
    this.show(sendDrag(this.plot, this.layer.id, px, py, { gesture: this.gesture }));
  }

  /** Follow a pointer until it lifts: keeping the offset of the press, or jumping to it. */
  grab(press, keepOffset) {
    if (press.button) return;
    const [x, y] = this.plot.pixelOf(press);
    if (!keepOffset) this.show([x, y]);
    const [dx, dy] = [this.pixel[0] - x, this.pixel[1] - y];
    Object.assign(this, { held: true, gesture: nextGesture(), lastKeyAt: undefined });
    press.preventDefault();
    this.element.focus({ preventScroll: true, focusVisible: false });
    this.element.setPointerCapture(press.pointerId);
    this.element.onpointermove = (event) => {
      const [px, py] = this.plot.pixelOf(event);
      if (px !== x || py !== y || this.ahead) this.moveTo(px + dx, py + dy);
    };
    this.element.onpointerup = this.element.onpointercancel = () => {
      this.held = false;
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
    const pixels = event.shiftKey ? KEY_PIXELS.shifted : KEY_PIXELS.plain;
    this.moveTo(this.pixel[0] + arrow[0] * pixels, this.pixel[1] + arrow[1] * pixels);
  }
}
