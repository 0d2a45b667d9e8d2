import { iconButton, svgElement } from "raolab/dom.js";

const LOOP = "M5 11C1 9 1 3 8 2.5s8 7 0 8.5C4 11 4 8 6 9s0 4-2 5";
/** A longer loop is thinned to this many corners. */
const MAX_CORNERS = 120;

/** Drawing a loop round dots: with Shift, with the button pressed, or wherever nothing pans. */
export class Lasso {
  constructor(plot) {
    this.plot = plot;
    this.pixels = [];
    this.line = svgElement("polygon");
    this.trace = svgElement("svg", { class: "lasso", "aria-hidden": true }, this.line);
    this.button = iconButton("Lasso (or drag with Shift)", LOOP, () => {
      this.button.ariaPressed = this.button.ariaPressed !== "true";
    });
  }

  wants(press) {
    const asked = press.shiftKey || this.button.ariaPressed === "true" || !this.plot.movable;
    return this.plot.block.on_lasso && asked;
  }

  add(pixel) {
    this.pixels.push(pixel);
    this.line.setAttribute("points", this.pixels.join(" "));
  }

  /** Take the loop away, having reported it if `complete`. */
  end(complete) {
    const { figure, block, projection } = this.plot;
    const every = Math.ceil(this.pixels.length / MAX_CORNERS);
    const corners = this.pixels.splice(0).filter((_, at) => at % every === 0);
    this.line.removeAttribute("points");
    if (!complete || corners.length < 3) return;
    figure.send(
      block.id,
      "lasso",
      corners.map((pixel) => projection.place(...pixel)),
    );
  }
}
