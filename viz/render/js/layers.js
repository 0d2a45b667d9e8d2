import { clamp } from "raolab/dom.js";
import { drawDots } from "raolab/dots.js";
import { drawLabel } from "raolab/labels.js";

// Canvases misdraw, or take very long over, coordinates far off the screen.
const FAR = 1e5;

function outline(layer, { arrays, projection }) {
  const vertices = arrays.get(layer.vertices);
  const path = new Path2D();
  let at = 0;
  for (const length of layer.lengths) {
    for (let index = 0; index < length; index++, at += 2) {
      const px = clamp(projection.x(vertices[at]), -FAR, FAR);
      const py = clamp(projection.y(vertices[at + 1]), -FAR, FAR);
      if (index) path.lineTo(px, py);
      else path.moveTo(px, py);
    }
  }
  return path;
}

function hatching(context, theme, colour) {
  const tile = theme.remember(`hatch ${colour}`, () => {
    const brush = new OffscreenCanvas(7, 7).getContext("2d");
    brush.strokeStyle = theme.colour(colour);
    brush.stroke(new Path2D("M-1 8L8 -1M-1 1L1 -1M6 8L8 6"));
    return brush.canvas;
  });
  return context.createPattern(tile, "repeat");
}

const PAINTERS = {
  Dots: drawDots,

  Raster(context, { bitmap, box, clip, smooth }, { arrays, projection }) {
    const rectangle = ([left, right, bottom, top]) => {
      const [x, y] = [projection.x(left), projection.y(top)];
      return [x, y, projection.x(right) - x, projection.y(bottom) - y];
    };
    if (clip) {
      context.beginPath();
      context.rect(...rectangle(clip));
      context.clip();
    }
    context.imageSmoothingEnabled = smooth;
    context.drawImage(arrays.get(bitmap), ...rectangle(box));
  },

  Lines(context, layer, drawing) {
    context.strokeStyle = drawing.theme.colour(layer.colour);
    Object.assign(context, { lineWidth: layer.width, lineJoin: "bevel" });
    if (layer.width > 8) Object.assign(context, { lineJoin: "round", lineCap: "round" });
    context.setLineDash(layer.dash);
    context.stroke(outline(layer, drawing));
  },

  Area(context, layer, drawing) {
    const { theme } = drawing;
    const path = outline(layer, drawing);
    if (layer.opaque) context.globalAlpha = 1;
    if (layer.opaque) context.fillStyle = theme.mixed(layer.colour, layer.alpha, "panel");
    else if (layer.hatched) context.fillStyle = hatching(context, theme, layer.colour);
    else context.fillStyle = theme.colour(layer.colour);
    context.fill(path, "evenodd");
    if (layer.outline === null) return;
    context.strokeStyle = theme.colour(layer.outline);
    context.stroke(path);
  },

  Label: drawLabel,
};

/** Handles are elements, and have no painter. */
export function drawLayers(context, layers, drawing) {
  Object.assign(drawing, { layers, lettered: [], obstacles: null });
  for (const layer of layers) {
    context.save();
    context.globalAlpha = layer.alpha ?? 1;
    PAINTERS[layer.type]?.(context, layer, drawing);
    context.restore();
  }
}

/** The nearest dot within `reach` pixels that answers to the pointer, else a line that grips. */
export function findTarget(context, layers, drawing, px, py, reach) {
  const { arrays, projection } = drawing;
  let nearest = null;
  let least = reach ** 2;
  for (const layer of layers.filter(({ type, id }) => type === "Dots" && id)) {
    const places = arrays.get(layer.places);
    for (let item = 0; item < places.length / 2; item++) {
      const [x, y] = [projection.x(places[2 * item]), projection.y(places[2 * item + 1])];
      const gap = (x - px) ** 2 + (y - py) ** 2;
      if (gap < least) [least, nearest] = [gap, { layer, item, x, y }];
    }
  }
  if (nearest) return nearest;
  context.save();
  context.resetTransform();
  context.lineWidth = 1.5 * reach;
  const line = layers.find(
    (layer) => layer.grips && context.isPointInStroke(outline(layer, drawing), px, py),
  );
  context.restore();
  return line ? { grips: line.grips } : null;
}
