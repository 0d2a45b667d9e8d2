import { dataArea, drawAxes } from "raolab/axes.js";
import { Camera, Projection, widened } from "raolab/camera.js";
import { clamp, element, iconButton, whenChanged } from "raolab/dom.js";
import { snapping } from "raolab/exact.js";
import { Handle, separateCaptions } from "raolab/handles.js";
import { Lasso } from "raolab/lasso.js";
import { drawLayers, findTarget } from "raolab/layers.js";
import { listen } from "raolab/pointer.js";

const COMPACT_PIXELS = 380;
const POPUP_GAP = 16;
const MAGNET = "M3 2.5h3V8a2 2 0 0 0 4 0V2.5h3V8A5 5 0 0 1 3 8zM3 5.2h3M10 5.2h3";
const TIP = matchMedia("(pointer: coarse)").matches
  ? "Tap a handle to type its values."
  : "Double-click a handle to type its values. Shift snaps a drag.";

export function PlotView(figure) {
  return new Plot(figure);
}

class Plot {
  constructor(figure) {
    this.figure = figure;
    this.handles = new Map();
    this.canvas = element("canvas", { role: "img" });
    this.context = this.canvas.getContext("2d");
    this.popup = element("div", { className: "popup", hidden: true });
    this.lasso = new Lasso(this);
    this.magnet = iconButton("Snap to round values (or drag with Shift)", MAGNET, () =>
      snapping.set(figure, !snapping.on),
    );
    this.tip = element("p", { className: "tip", hidden: true }, TIP);
    this.tools = element(
      "div",
      { className: "camera-tools" },
      iconButton("Zoom in", "M8 3v10M3 8h10", () => this.camera.zoom(1.5)),
      iconButton("Zoom out", "M3 8h10", () => this.camera.zoom(1 / 1.5)),
      iconButton("Fit to data", "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", () => this.fit()),
      this.lasso.button,
      this.magnet,
    );
    this.element = element(
      "div",
      { className: "plot" },
      this.canvas,
      this.lasso.trace,
      this.tip,
      this.tools,
      this.popup,
    );
    this.element.plot = this; // Browser tests read from it what was drawn, and where.
    this.paintIfChanged = whenChanged(() => this.paint());
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.size = [contentRect.width, contentRect.height];
      figure.redraw(this);
    });
    this.observer.observe(this.element);
    figure.plots.add(this);
    listen(this);
  }

  update(block) {
    const { cameras } = this.figure;
    const id = block.camera?.id;
    if (id && !cameras.has(id)) cameras.set(id, new Camera(this.figure, id));
    Object.assign(this, { block, camera: cameras.get(id), arrays: this.figure.arrays });
    this.movable = Boolean(this.camera) && !block.camera.locked;
    this.tools.hidden = !this.movable;
    this.element.classList.toggle("has-tools", this.movable);
    this.element.classList.toggle("unframed", block.bare);
    this.lasso.button.hidden = !block.on_lasso;
    this.element.classList.toggle("movable", this.movable || block.on_drag);
    this.canvas.ariaLabel = block.description;
    if (this.movable) this.canvas.tabIndex = 0;
    this.popup.hidden = !block.popup;
    this.figure.reconcile(this.popup, block.popup?.children ?? []);
    this.figure.redraw(this);
  }

  remove() {
    this.observer.disconnect();
    this.figure.plots.delete(this);
    this.figure.reconcile(this.popup, []);
  }

  fit() {
    if (this.block.on_fit) this.figure.send(this.block.id, "fit");
    this.camera.fit();
  }

  /** The plot's box. Where the user cannot zoom, it is widened for a handle typed beyond it. */
  home() {
    const { box, layers, camera } = this.block;
    const place = layers.find(({ id }) => id === this.sought?.id && id)?.place;
    const isBeyond = place && String(widened(box, place)) !== String(box);
    if (!isBeyond && !this.handles.get(this.sought?.id)?.held) this.sought = null;
    if (!this.sought) return box;
    const floor = this.block.y?.scale === "log" ? this.sought.place[1] / 2 : camera?.floor;
    return widened(box, this.sought.place, floor);
  }

  /** Bring a handle into view. */
  reveal({ element: { hidden }, layer: { id, place } }) {
    if (!hidden) return;
    if (this.movable) return this.camera.include(place);
    this.sought = { id, place };
    this.figure.redraw(this);
  }

  pixelOf(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  find(px, py, reach) {
    if (!this.projection.contains(px, py)) return null;
    return findTarget(this.context, this.block.layers, this.drawing, px, py, reach);
  }

  draw() {
    const { block, arrays } = this;
    const { theme } = this.figure;
    this.size ??= [this.element.clientWidth, this.element.clientHeight];
    const compact = this.size[0] < COMPACT_PIXELS;
    const area = dataArea(this.context, block, this.size, theme, compact);
    if (!this.element.isConnected || area.width < 4 || area.height < 4) return;
    const box = this.camera?.look(this, area) ?? this.home();
    this.projection = new Projection(box, area, block);
    this.drawing = { arrays, projection: this.projection, theme, compact, movable: this.movable };
    const { layers, x, y, disk } = block;
    this.paintIfChanged([layers, x, y, disk, box, this.size, theme.version, devicePixelRatio]);
    this.placeHandles();
    if (block.popup) this.placePopup();
  }

  paint(canvas = this.canvas, scale = devicePixelRatio) {
    const { block, projection } = this;
    const context = canvas.getContext("2d");
    const { theme, compact } = this.drawing;
    const [width, height] = this.size.map((pixels) => Math.round(pixels * scale));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.textRendering = "geometricPrecision";
    context.scale(scale, scale);
    const { area } = projection;
    const ground = new Path2D();
    if (block.disk) {
      const [x, y] = [projection.x(0), projection.y(0)];
      ground.arc(x, y, projection.x(1) - x, 0, 2 * Math.PI);
    } else ground.rect(area.left, area.top, area.width, area.height);
    context.save();
    context.clip(ground);
    const framed = this.camera && !block.bare;
    if (framed) {
      context.fillStyle = theme.colour("panel");
      context.fill(ground);
    }
    drawLayers(context, block.layers, this.drawing);
    context.restore();
    context.strokeStyle = theme.colour(block.disk ? "muted" : "rule");
    if (framed) context.stroke(ground);
    drawAxes(context, block, projection, theme, compact);
  }

  placeHandles() {
    const layers = this.block.layers.filter(({ type }) => type === "Handle");
    for (const [id, handle] of this.handles) {
      if (layers.some((layer) => layer.id === id)) continue;
      handle.element.remove();
      this.handles.delete(id);
    }
    for (const layer of layers) {
      if (!this.handles.has(layer.id)) {
        this.handles.set(layer.id, new Handle(this, layer.id));
        this.tools.before(this.handles.get(layer.id).element);
      }
      this.handles.get(layer.id).update(layer);
    }
    separateCaptions([...this.handles.values()], this.figure.theme.scale);
    this.tip.hidden = this.magnet.hidden = !layers.length;
    if (!layers.length) return;
    this.magnet.ariaPressed = snapping.on;
    this.tip.style.left = `${this.projection.area.left}px`;
  }

  placePopup() {
    const [x, y] = this.block.popup.place;
    const [px, py] = [this.projection.x(x), this.projection.y(y)];
    const { offsetWidth: width, offsetHeight: height } = this.popup;
    const left = px + POPUP_GAP + width > this.size[0] ? px - POPUP_GAP - width : px + POPUP_GAP;
    const top = py - POPUP_GAP - height < 0 ? py + POPUP_GAP : py - POPUP_GAP - height;
    const within = (value, room) => clamp(value, 0, Math.max(room, 0));
    const shift = [within(left, this.size[0] - width), within(top, this.size[1] - height)];
    this.popup.style.transform = `translate(${shift[0]}px, ${shift[1]}px)`;
  }
}
