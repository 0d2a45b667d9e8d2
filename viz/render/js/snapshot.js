import { element } from "raolab/dom.js";
import { save } from "raolab/files.js";

const SCALE = 3;
const [MARGIN, GAP, LINE] = [16, 14, 22];
const SWATCH = 24;
const MAX_COLUMNS = 3;

/** Words, each with its swatch if it has one, in lines no wider than `width`. */
function inLines(context, spans, width) {
  const lines = [[]];
  let x = 0;
  for (const span of spans) {
    for (const [at, word] of (span.swatch ? [span.text] : span.text.split(" ")).entries()) {
      const size = context.measureText(`${word} `).width + (span.swatch ? SWATCH : 0);
      x += x && !at ? GAP : 0;
      if (x && x + size > width) {
        lines.push([]);
        x = 0;
      }
      lines.at(-1).push({ ...span, text: word, x });
      x += size;
    }
  }
  return lines.filter((line) => line.length);
}

function drawSwatch(context, { swatch, colour }, x, y, theme) {
  context.strokeStyle = context.fillStyle = theme.colour(colour ?? "muted");
  context.lineWidth = swatch === "hatch" ? 1 : 1.75;
  context.setLineDash(swatch === "dashes" ? [4, 3] : []);
  const stripes = [2, 6, 10].map((shift) => `M${x + shift} ${y + 5}l6 -10`).join("");
  const disc = `M${x + 5} ${y}a4 4 0 1 0 8 0a4 4 0 1 0 -8 0`;
  const shapes = { dot: disc, ring: disc, square: `M${x + 5} ${y - 4}h8v8h-8z`, hatch: stripes };
  const path = new Path2D(shapes[swatch] ?? `M${x} ${y}h18`);
  context.stroke(path);
  if (swatch === "dot") context.fill(path);
}

/** Handles are elements on the screen, so a picture must draw them. Those that only steer go. */
function drawHandles(context, plot, [left, top], theme) {
  for (const { layer, pixel, element: button } of plot.handles.values()) {
    if (button.hidden || ["knob", "lens"].includes(layer.shape)) continue;
    const [x, y] = [left + pixel[0], top + pixel[1]];
    const mark = new Path2D(layer.shape === "diamond" ? `M${x - 8} ${y}l8 -8l8 8l-8 8z` : "");
    if (layer.shape !== "diamond") mark.arc(x, y, 6.5, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: theme.colour("panel"), lineWidth: 3, lineJoin: "round" });
    Object.assign(context, { font: theme.font(13, true), textAlign: "center" });
    context.stroke(mark);
    context.strokeText(layer.caption, x, y - 18);
    context.fillStyle = theme.colour(layer.colour);
    context.fill(mark);
    context.fillStyle = theme.colour("ink");
    context.fillText(layer.caption, x, y - 18);
  }
}

/** A figure as it stands on the screen, under its title and over its legend and note. */
function compose({ title, panels, legend }, figure) {
  const { theme } = figure;
  const shown = panels.flatMap(([id, heading]) => {
    const plot = [...figure.plots].find((each) => each.block.id === id && each.projection);
    return plot ? [{ plot, heading }] : [];
  });
  const line = LINE * theme.scale;
  const headroom = shown.some(({ heading }) => heading) ? line : 0;
  const [across, down] = [0, 1].map((side) => Math.max(...shown.map((x) => x.plot.size[side])));
  const columns = Math.min(shown.length, MAX_COLUMNS);
  const width = Math.max(columns * (across + GAP) - GAP, 320);
  const canvas = element("canvas");
  const context = canvas.getContext("2d");
  const [titleFont, keyFont] = [theme.font(15, true), theme.font(12.5)];
  context.font = titleFont;
  const heads = inLines(context, [{ text: title }], width);
  context.font = keyFont;
  const keys = inLines(context, legend, width);
  const plotsTop = MARGIN + heads.length * line + 6;
  const keysTop = plotsTop + Math.ceil(shown.length / columns) * (headroom + down + GAP);
  canvas.width = SCALE * (width + 2 * MARGIN);
  canvas.height = SCALE * (keysTop + keys.length * line + MARGIN / 2);
  context.fillStyle = theme.colour("panel");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(SCALE, SCALE);
  context.textBaseline = "middle";

  function write(lines, font, top, left = MARGIN) {
    Object.assign(context, { font, textAlign: "left" });
    for (const [row, words] of lines.entries()) {
      for (const word of words) {
        const [x, y] = [left + word.x, top + (row + 0.5) * line];
        if (word.swatch) drawSwatch(context, word, x, y, theme);
        context.fillStyle = theme.colour("ink");
        context.fillText(word.text, x + (word.swatch ? SWATCH : 0), y);
      }
    }
  }

  write(heads, titleFont, MARGIN);
  for (const [at, { plot, heading }] of shown.entries()) {
    const left = MARGIN + (at % columns) * (across + GAP);
    const top = plotsTop + Math.floor(at / columns) * (headroom + down + GAP) + headroom;
    write([[{ text: heading, x: 0 }]], theme.font(13, true), top - headroom, left);
    const sharp = element("canvas");
    plot.paint(sharp, SCALE);
    context.drawImage(sharp, left, top, ...plot.size);
    drawHandles(context, plot, [left, top], theme);
  }
  write(keys, keyFont, keysTop);
  return canvas;
}

export function SnapshotView(figure) {
  const button = element("button", {}, "PNG");
  function update(block) {
    button.onclick = () => compose(block, figure).toBlob((blob) => save(block.name, blob));
  }
  return { element: button, update };
}
