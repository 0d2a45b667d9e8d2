import { clamp } from "raolab/dom.js";

const MAX_ZOOM = 1e4;
/** No chart on a logarithmic axis spans more powers of ten than this. */
const MAX_DECADES = 50;

/** A box that also holds a place, with some room round it. */
export function widened([left, right, bottom, top], [x, y], floor) {
  const along = (low, high, value) => {
    const room = 0.12 * (Math.max(high, value) - Math.min(low, value));
    return [value < low ? value - room : low, value > high ? value + room : high];
  };
  const [lowest, highest] = along(bottom, top, y);
  return [...along(left, right, x), Math.max(lowest, floor ?? -Infinity), highest];
}

/** Maps a box of data onto a rectangle of pixels. */
export class Projection {
  constructor(box, area, { x, y }) {
    const same = (value) => value;
    const [warpX, warpY] = [x, y].map((axis) => (axis?.scale === "log" ? Math.log10 : same));
    const [left, bottom] = [warpX(box[0]), warpY(box[2])];
    const perX = area.width / (warpX(box[1]) - left);
    const perY = area.height / (warpY(box[3]) - bottom);
    this.box = box;
    this.area = area;
    this.x = (value) => area.left + (warpX(value) - left) * perX;
    this.y = (value) => area.bottom - (warpY(value) - bottom) * perY;
    const unwarp = (axis, value) => (axis?.scale === "log" ? 10 ** value : value);
    this.place = (px, py) => [
      unwarp(x, left + (px - area.left) / perX),
      unwarp(y, bottom + (area.bottom - py) / perY),
    ];
  }

  /** How far the data go over one pixel to the right, and over one upwards. */
  pixelAt(px, py) {
    const here = this.place(px, py);
    return this.place(px + 1, py - 1).map((there, axis) => there - here[axis]);
  }

  contains(px, py, slack = 0) {
    const { left, right, top, bottom } = this.area;
    return px >= left - slack && px <= right + slack && py >= top - slack && py <= bottom + slack;
  }
}

/** The user's pan and zoom, shared by the plots that name it. */
export class Camera {
  constructor(figure, id) {
    this.figure = figure;
    this.id = id;
  }

  /** The box to show in `area`. It stays put while the data move, until told to fit again. */
  look(plot, area) {
    const { camera: spec } = plot.block;
    const home = plot.home();
    // Plots that share a camera may differ by a pixel, so one of them decides for all.
    if (this.box && plot !== this.plots()[0]) return this.box;
    if (spec.subject !== this.spec?.subject || this.wantsFit || spec.locked) {
      Object.assign(this, { home, moved: false, wantsFit: false });
    }
    Object.assign(this, { spec, area, hangs: plot.block.bare });
    this.decades = [plot.block.x, plot.block.y].map((axis) => axis?.scale === "decades");
    const linked = this.figure.framings.get(this.id);
    this.figure.framings.delete(this.id);
    if (!this.moved || linked) this.frame(linked ?? this.home);
    this.moved ||= Boolean(linked);
    const halfWidth = area.width / this.scale / 2;
    if (spec.is_level) {
      this.centre[1] = (home[2] + home[3]) / 2;
      this.aspect = area.height / (home[3] - home[2]) / this.scale;
    }
    const halfHeight = area.height / (this.scale * this.aspect) / 2;
    const bottom = Math.max(this.centre[1] - halfHeight, spec.floor ?? -Infinity);
    this.centre[1] = bottom + halfHeight;
    const box = [this.centre[0] - halfWidth, this.centre[0] + halfWidth, bottom];
    box.push(bottom + 2 * halfHeight);
    this.box = box;
    this.report({ subject: spec.subject, box, size: [area.width, area.height], moved: this.moved });
    return box;
  }

  frame([left, right, bottom, top]) {
    const { width, height } = this.area;
    this.aspect = this.spec.aspect || (height / width) * ((right - left) / (top - bottom));
    this.scale = Math.min(width / (right - left), height / ((top - bottom) * this.aspect));
    this.homeScale = this.scale;
    this.centre = [(left + right) / 2, (bottom + top) / 2];
    // A picture keeps to the top of its room, next to its caption.
    if (this.hangs) this.centre[1] = top - height / this.scale / 2;
  }

  report(viewport) {
    const text = JSON.stringify(viewport, (_, value) => value.toPrecision?.(14) ?? value);
    if (text !== this.reported) this.figure.send(this.id, "look", viewport);
    this.reported = text;
  }

  reportAgain() {
    this.reported = null;
    this.redraw();
  }

  fit() {
    this.wantsFit = true;
    this.redraw();
  }

  /** Zoom out until a place is in view. */
  include(place) {
    this.frame(widened(this.box, place, this.spec.floor));
    this.moved = true;
    this.redraw();
  }

  pan(dx, dy) {
    this.centre[0] -= dx / this.scale;
    this.centre[1] += dy / (this.scale * this.aspect);
    this.moved = true;
    this.redraw();
  }

  /** Zoom about a pixel, by default the middle. */
  zoom(factor, px, py) {
    const { left, top, width, height } = this.area;
    const [dx, dy] = px === undefined ? [0, 0] : [px - left - width / 2, py - top - height / 2];
    this.pan(-dx, -dy);
    const spans = [width, height / this.aspect].filter((_, axis) => this.decades[axis]);
    const widest = Math.max(this.homeScale / MAX_ZOOM, ...spans.map((span) => span / MAX_DECADES));
    const least = Math.min(widest, this.homeScale);
    this.scale = clamp(this.scale * factor, least, this.homeScale * MAX_ZOOM);
    this.pan(dx, dy);
  }

  redraw() {
    this.plots().forEach(this.figure.redraw);
  }

  plots() {
    return [...this.figure.plots].filter((plot) => plot.camera === this);
  }
}
