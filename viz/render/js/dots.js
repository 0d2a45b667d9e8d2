/** Up to this many dots are drawn as arcs. More are faster blended by hand into one picture. */
const FEW_DOTS = 100;

/** Dots below this radius are specks, whose shape nobody could see. */
const SPECK_RADIUS = 1.5;

const sheets = new WeakMap();

/** A field that holds one value for all dots, or the name of an array with one for each. */
function perDot(field, arrays) {
  const values = arrays.get(field);
  return values ? (index) => values[index] : () => field;
}

function drawDot(context, colour, x, y, radius, hollow) {
  context.fillStyle = context.strokeStyle = colour;
  context.lineWidth = Math.min(radius / 2.4, 1.2 + radius / 8);
  context.beginPath();
  context.arc(x, y, radius - (hollow ? context.lineWidth / 3 : 0), 0, 2 * Math.PI);
  if (hollow) context.stroke();
  else context.fill();
}

/** One dot's colour, and its device pixels as triples of dx, dy and opacity. */
function dotStamp(theme, colour, hollow, { radius, alpha }, ratio) {
  return theme.remember(`dot ${[colour, hollow, radius, alpha, ratio]}`, () => {
    const middle = Math.ceil(radius * ratio) + 1;
    const context = new OffscreenCanvas(2 * middle, 2 * middle).getContext("2d");
    context.setTransform(ratio, 0, 0, ratio, middle, middle);
    drawDot(context, theme.colour(colour), 0, 0, radius, hollow);
    const { data, width } = context.getImageData(0, 0, 2 * middle, 2 * middle);
    const pixels = [];
    let densest = 0;
    for (let at = 0; at < data.length / 4; at++) {
      const opacity = data[4 * at + 3];
      if (opacity > data[4 * densest + 3]) densest = at;
      if (opacity < 8) continue;
      pixels.push((at % width) - middle, Math.floor(at / width) - middle, opacity * alpha);
    }
    const rgb = Uint8Array.of(...data.slice(4 * densest, 4 * densest + 3), 255 * alpha);
    return { rgb, word: new Uint32Array(rgb.buffer)[0], pixels: Int32Array.from(pixels) };
  });
}

function blend({ data, width, height }, { rgb, pixels }, x, y) {
  for (let k = 0; k < pixels.length; k += 3) {
    const column = x + pixels[k];
    const row = y + pixels[k + 1];
    if (column < 0 || column >= width || row < 0 || row >= height) continue;
    const at = 4 * (row * width + column);
    const opacity = pixels[k + 2] + (data[at + 3] * (255 - pixels[k + 2])) / 255;
    const share = pixels[k + 2] / opacity;
    data[at] += share * (rgb[0] - data[at]);
    data[at + 1] += share * (rgb[1] - data[at + 1]);
    data[at + 2] += share * (rgb[2] - data[at + 2]);
    data[at + 3] = opacity;
  }
}

/** A square of one colour: many times cheaper than blending. */
function speck({ image: { width, height }, words }, { word }, x, y, side) {
  const right = Math.min(x + side, width);
  const bottom = Math.min(y + side, height);
  for (let row = Math.max(y, 0); row < bottom; row++) {
    for (let column = Math.max(x, 0); column < right; column++) words[row * width + column] = word;
  }
}

function blankSheet(canvas) {
  const { width, height } = canvas;
  let sheet = sheets.get(canvas);
  if (sheet?.image.width !== width || sheet.image.height !== height) {
    sheet = { image: new ImageData(width, height), canvas: new OffscreenCanvas(width, height) };
    sheet.words = new Uint32Array(sheet.image.data.buffer);
    sheets.set(canvas, sheet);
  }
  sheet.image.data.fill(0);
  return sheet;
}

export function drawDots(context, layer, { arrays, projection, theme }) {
  const places = arrays.get(layer.places);
  const [colourOf, hollowOf] = [perDot(layer.colour, arrays), perDot(layer.hollow, arrays)];
  const many = places.length > 2 * FEW_DOTS && blankSheet(context.canvas);
  const ratio = context.getTransform().a;
  const side = Math.round(2 * ratio);
  const stamps = {};
  for (let index = 0; index < places.length / 2; index++) {
    const px = projection.x(places[2 * index]);
    const py = projection.y(places[2 * index + 1]);
    if (!projection.contains(px, py, layer.radius)) continue;
    const colour = colourOf(index);
    const hollow = Boolean(hollowOf(index));
    if (many) {
      const kind = 2 * (Number(colour) || 0) + hollow;
      stamps[kind] ??= dotStamp(theme, colour, hollow, layer, ratio);
      const x = Math.round(px * ratio);
      const y = Math.round(py * ratio);
      if (layer.radius < SPECK_RADIUS) speck(many, stamps[kind], x - 1, y - 1, side);
      else blend(many.image, stamps[kind], x, y);
    } else drawDot(context, theme.colour(colour), px, py, layer.radius, hollow);
  }
  if (!many) return;
  many.canvas.getContext("2d").putImageData(many.image, 0, 0);
  context.resetTransform();
  context.globalAlpha = 1;
  context.drawImage(many.canvas, 0, 0);
}
