import { nextGesture } from "raolab/dom.js";
import { sendDrag } from "raolab/handles.js";

const REACH_PIXELS = { mouse: 6, pen: 8, touch: 14 };
/** A press that moves less than this is a click. */
const CLICK_PIXELS = 4;
const CAMERA_KEYS = {
  ArrowLeft: (camera) => camera.pan(40, 0),
  ArrowRight: (camera) => camera.pan(-40, 0),
  ArrowUp: (camera) => camera.pan(0, 40),
  ArrowDown: (camera) => camera.pan(0, -40),
  "+": (camera) => camera.zoom(1.25),
  "=": (camera) => camera.zoom(1.25),
  "-": (camera) => camera.zoom(0.8),
};

/** What pointers and keys do on a plot's canvas: hover, click, drag a dot, pan, pinch and zoom. */
export function listen(plot) {
  const { canvas, figure } = plot;
  const pointers = new Map();
  let press = null;
  let hovered = null;

  const targetOf = (event) => plot.find(...plot.pixelOf(event), REACH_PIXELS[event.pointerType]);

  function hover(target) {
    const dot = target?.layer?.on_hover ? target : null;
    if (dot?.layer.id === hovered?.layer.id && dot?.item === hovered?.item) return;
    if (hovered && hovered.layer.id !== dot?.layer.id) figure.send(hovered.layer.id, "hover", null);
    if (dot) figure.send(dot.layer.id, "hover", dot.item);
    hovered = dot;
  }

  function extendTrail(pixel) {
    press.trail.push(plot.projection.place(...pixel));
    sendDrag(plot, plot.block.id, ...pixel, { gesture: press.gesture, trail: [...press.trail] });
  }

  function pinch(from, to, other) {
    const gap = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    plot.camera.pan((to[0] - from[0]) / 2, (to[1] - from[1]) / 2);
    plot.camera.zoom(gap(to) / gap(from), (to[0] + other[0]) / 2, (to[1] + other[1]) / 2);
  }

  canvas.onpointerdown = (event) => {
    if (event.button || !plot.projection) return;
    const target = pointers.size ? null : targetOf(event);
    hover(target);
    if (target?.grips) return plot.handles.get(target.grips).grab(event, false);
    pointers.set(event.pointerId, plot.pixelOf(event));
    canvas.setPointerCapture(event.pointerId);
    press = { target, at: plot.pixelOf(event), moved: pointers.size > 1, gesture: nextGesture() };
    press.lassoing = plot.lasso.wants(event) && pointers.size === 1;
    press.trail = plot.block.on_drag && !target?.layer.on_drag && pointers.size === 1 && [];
    if (press.trail) extendTrail(press.at);
  };

  canvas.onpointermove = (event) => {
    if (!plot.projection) return;
    const from = pointers.get(event.pointerId);
    if (!from) {
      const target = targetOf(event);
      canvas.style.cursor = plot.block.cursor || (target ? "pointer" : "");
      return hover(target);
    }
    const [px, py] = plot.pixelOf(event);
    const [dx, dy] = [px - press.at[0], py - press.at[1]];
    press.moved ||= Math.hypot(dx, dy) > CLICK_PIXELS;
    if (!press.moved) return;
    pointers.set(event.pointerId, [px, py]);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const { target, gesture } = press;
    if (press.lassoing) return plot.lasso.add([px, py]);
    if (press.trail) return extendTrail([px, py]);
    if (!plot.movable) return;
    if (other) pinch(from, [px, py], other);
    else if (!target?.layer.on_drag) plot.camera.pan(px - from[0], py - from[1]);
    else
      sendDrag(plot, target.layer.id, target.x + dx, target.y + dy, { gesture, item: target.item });
  };

  canvas.onpointerup = (event) => {
    plot.lasso.end(true);
    if (!pointers.delete(event.pointerId) || press.moved) return;
    const { target, at } = press;
    if (target?.layer.on_pick) figure.send(target.layer.id, "pick", target.item);
    else if (plot.block.on_click && plot.projection.contains(...at)) {
      figure.send(plot.block.id, "click", plot.projection.place(...at));
    }
  };

  canvas.onpointercancel = (event) => {
    plot.lasso.end(false);
    pointers.delete(event.pointerId);
  };

  canvas.onpointerleave = (event) => {
    // A finger leaves as it lifts, and its card should stay to be read.
    if (event.pointerType !== "touch") hover(null);
  };

  canvas.onkeydown = (event) => {
    if (!plot.movable || !CAMERA_KEYS[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    CAMERA_KEYS[event.key](plot.camera);
  };

  const onWheel = (event) => {
    if (!plot.movable || !plot.projection) return;
    // In a lesson the wheel scrolls the article.
    if (plot.element.closest(".article") && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A trackpad's pinch arrives as a small turn of the wheel with Ctrl held.
    plot.camera.zoom(Math.exp(-pixels / (event.ctrlKey ? 120 : 600)), ...plot.pixelOf(event));
  };
  plot.element.addEventListener("wheel", onWheel, { passive: false });
}
