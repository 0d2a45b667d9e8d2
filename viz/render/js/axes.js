const TICK_LENGTH = 4;
/** The names of a plot's rows take at most this share of its width. */
const NAMES_SHARE = 0.42;

function superscript(integer) {
  return [...String(integer)].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻").join("");
}

function tenTo(power) {
  return power >= 0 && power < 3 ? String(10 ** power) : `10${superscript(power)}`;
}

/** About `wanted` round values between `low` and `high`, each with its text. */
function ticks(low, high, wanted, scale) {
  if (scale === "decades") return decades(low, high, wanted);
  if (scale === "log" && high > 30 * low) {
    const [first, last] = [low, high].map(Math.log10);
    return ticks(first, last, wanted, "count").map(([power]) => [10 ** power, tenTo(power)]);
  }
  const rough = Math.max((high - low) / Math.max(wanted, 3.5), scale === "count" ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit * 1.3 >= rough);
  const power = Math.floor(Math.log10(step) + 1e-9);
  const largest = Math.floor(Math.log10(Math.max(Math.abs(low), Math.abs(high))));
  const text = (value) =>
    largest < -4 || power > 5 || power < -12
      ? value.toExponential(Math.min(Math.max(largest - power, 0), 15))
      : value.toFixed(Math.max(0, -power));
  const first = Math.ceil(low / step - 1e-9);
  const values = Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => {
    const value = (first + index) * step;
    return [value, value ? text(value).replaceAll("-", "−") : "0"];
  });
  return values.filter(([value]) => scale !== "log" || value > 0);
}

/** The ticks of an axis whose places are decimal logarithms. */
function decades(low, high, wanted) {
  const span = high - low;
  if (span > 3.5) return ticks(low, high, wanted, "count").map(([at]) => [at, tenTo(at)]);
  const placed = ([value, text]) => [Math.log10(value), text];
  if (span < 0.8) return ticks(10 ** low, 10 ** high, wanted, "linear").map(placed);
  const digits = wanted > 4 * span ? [1, 2, 3, 5, 7] : [1, 2, 5];
  return [0, 1, 2, 3, 4]
    .flatMap((step) => digits.map((digit) => Number(`${digit}e${Math.floor(low) + step}`)))
    .map((value) =>
      placed([value, value < 1e-4 || value > 1e5 ? value.toExponential() : `${value}`]),
    )
    .filter(([at]) => at >= low && at <= high);
}

function tickSize(compact) {
  return compact ? 11 : 12.5;
}

/** The text, cut short if it is wider than `room`. */
function fitted(context, text, room) {
  const letters = [...text];
  while (context.measureText(text).width > room && letters.pop()) text = `${letters.join("")}…`;
  return text;
}

/** The rectangle that is left for the data once the axes have their room. */
export function dataArea(context, { x, y }, [width, height], theme, compact) {
  const { scale } = theme;
  let left = y ? scale * ((compact ? 34 : 44) + (y.label ? 16 : 0)) : x ? 8 : 0;
  if (y?.marks?.length) {
    context.font = theme.font(tickSize(compact));
    const widest = Math.max(...y.marks.map(([, text]) => context.measureText(text).width));
    left = Math.ceil(Math.min(widest, NAMES_SHARE * width)) + TICK_LENGTH + 4;
  }
  const bottom = height - (x ? scale * (x.label ? 38 : 20) : 0);
  const [right, top] = [width - (x ? 8 : 0), y ? 6 * scale : 0];
  return { left, right, top, bottom, width: right - left, height: bottom - top };
}

export function drawAxes(context, { x, y }, projection, theme, compact) {
  const { area, box } = projection;
  const size = tickSize(compact);
  Object.assign(context, { font: theme.font(size), fillStyle: theme.colour("muted") });
  Object.assign(context, { strokeStyle: theme.colour("faint"), lineWidth: 1 });
  const crisp = (pixel) => Math.round(pixel) + 0.5;
  context.beginPath();
  if (x) {
    Object.assign(context, { textAlign: "center", textBaseline: "top" });
    context.moveTo(area.left, crisp(area.bottom));
    context.lineTo(area.right, crisp(area.bottom));
    let free = 0;
    const wanted = area.width / (compact ? 55 : 90);
    for (const [value, text] of x.marks?.length
      ? x.marks
      : ticks(box[0], box[1], wanted, x.scale)) {
      const [px, half] = [projection.x(value), context.measureText(text).width / 2];
      context.moveTo(crisp(px), area.bottom);
      context.lineTo(crisp(px), area.bottom + TICK_LENGTH);
      if (px - half < free || px + half > area.right + 14) continue;
      context.fillText(text, Math.min(px, area.right + 8 - half), area.bottom + TICK_LENGTH + 3);
      free = px + half + 8;
    }
  }
  if (y) {
    Object.assign(context, { textAlign: "right", textBaseline: "middle" });
    const room = area.left - TICK_LENGTH - 3 - (y.label ? 16 * theme.scale : 0);
    const wanted = area.height / (compact ? 35 : 70);
    const names = (y.marks ?? []).map(([at, text]) => [at, fitted(context, text, room)]);
    if (names.length) context.fillStyle = theme.colour("ink");
    for (const [value, text] of names.length ? names : ticks(box[2], box[3], wanted, y.scale)) {
      const py = projection.y(value);
      context.moveTo(area.left - TICK_LENGTH, crisp(py));
      context.lineTo(area.left, crisp(py));
      context.fillText(text, area.left - TICK_LENGTH - 3, py, room);
    }
  }
  context.stroke();

  Object.assign(context, { font: theme.font(size + 1), fillStyle: theme.colour("ink") });
  Object.assign(context, { textAlign: "center", textBaseline: "top" });
  if (x?.label) {
    // A long label may run on under the other axis.
    const half = Math.min(context.measureText(x.label).width, area.right) / 2;
    const middle = Math.min(area.left + area.width / 2, area.right - half);
    context.fillText(x.label, middle, area.bottom + 23 * theme.scale, area.right);
  }
  if (y?.label) {
    context.save();
    context.translate(2, area.top + area.height / 2);
    context.rotate(-Math.PI / 2);
    context.fillText(y.label, 0, 0, area.height);
    context.restore();
  }
}
