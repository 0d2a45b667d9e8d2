import { clamp } from "raolab/dom.js";

/** How far from its place a roaming label's edge may stand, in pixels. */
const ROAMING_GAPS = [7, 16, 28, 42, 58, 76];
/** Upwards first, then ever farther round on either side. */
const ROAMING_TURNS = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((k) => (k * Math.PI) / 6);
/** A label would rather stand this many pixels farther off than cover one more dot. */
const PIXELS_PER_DOT = 14;
const MAX_OBSTACLES = 600;
/** How far a plot's zoom buttons reach from its top right corner, across and down. */
const TOOLS_REACH = [42, 146];

/** Rooms are [x, y, half width, half height]. */
export function overlap(a, b) {
  return Math.abs(a[0] - b[0]) < a[2] + b[2] && Math.abs(a[1] - b[1]) < a[3] + b[3];
}

/** The rooms of the plot's dots or, if they are many, of an even sample. */
function dotRooms({ layers, arrays, projection }) {
  return layers
    .filter(({ type }) => type === "Dots")
    .flatMap(({ places: name, radius }) => {
      const places = arrays.get(name);
      const stride = 2 * Math.ceil(places.length / 2 / MAX_OBSTACLES);
      return Array.from({ length: places.length / stride }, (_, k) => {
        const [x, y] = places.subarray(k * stride);
        return [projection.x(x), projection.y(y), radius, radius];
      });
    });
}

/** The rooms of the plot's handles, and of the captions above them. */
function handleRooms({ layers, projection, theme }) {
  return layers
    .filter(({ type }) => type === "Handle")
    .flatMap(({ place, caption }) => {
      const [x, y] = [projection.x(place[0]), projection.y(place[1])];
      const words = [x, y - 20 * theme.scale, (4 * caption.length + 2) * theme.scale, 8];
      return caption ? [[x, y, 6, 6], words] : [[x, y, 6, 6]];
    });
}

function freeRoom([x, y, halfWidth, halfHeight], drawing) {
  const { projection, movable } = drawing;
  const taken = [...drawing.lettered, ...handleRooms(drawing)];
  if (movable) taken.push([projection.area.right, projection.area.top, ...TOOLS_REACH]);
  drawing.obstacles ??= dotRooms(drawing);
  const reach = ROAMING_GAPS.at(-1);
  const around = [x, y, reach + 2 * halfWidth, reach + 2 * halfHeight];
  const near = drawing.obstacles.filter((dot) => overlap(dot, around));
  const inside = ([px, py]) =>
    [-1, 1].every((side) => projection.contains(px + side * halfWidth, py + side * halfHeight));
  let [best, least] = [null, Infinity];
  for (const gap of ROAMING_GAPS) {
    for (const turn of gap < least ? ROAMING_TURNS : []) {
      const [dx, dy] = [(gap + halfWidth) * Math.sin(turn), (gap + halfHeight) * Math.cos(turn)];
      const room = [x + dx, y - dy, halfWidth, halfHeight];
      if (!inside(room) || taken.some((other) => overlap(room, other))) continue;
      const cost = gap + PIXELS_PER_DOT * near.filter((dot) => overlap(dot, room)).length;
      if (cost < least) [best, least] = [room, cost];
    }
  }
  return best;
}

function drawLeader(context, [x, y], [middleX, middleY, halfWidth, halfHeight]) {
  const endX = clamp(x, middleX - halfWidth, middleX + halfWidth);
  const endY = clamp(y, middleY - halfHeight, middleY + halfHeight);
  if (Math.hypot(endX - x, endY - y) > ROAMING_GAPS[0] + 3)
    context.stroke(new Path2D(`M${x} ${y}L${endX} ${endY}`));
}

/** The label of a place that is in view is moved inwards, until none of it is cut off. */
function keptInside([x, y, halfWidth, halfHeight], { left, right, top, bottom }) {
  const across = clamp(x, left + halfWidth + 2, right - halfWidth - 2);
  return [across, clamp(y, top + halfHeight, bottom - halfHeight), halfWidth, halfHeight];
}

/** A label that would overprint an earlier one is left out. */
export function drawLabel(context, { place, text, colour, offset, align, bold, roams }, drawing) {
  const { projection, theme, compact, lettered } = drawing;
  const [x, y] = [projection.x(place[0]), projection.y(place[1])];
  context.font = theme.font(compact ? 11 : 12.5, bold);
  const half = [context.measureText(text).width / 2 + 2 * roams, 6.5 * theme.scale];
  const shift = { left: half[0], center: 0, right: -half[0] }[align];
  const inView = projection.contains(x, y, 1);
  let room = [x + offset[0] + shift, y + offset[1], ...half];
  if (roams) room = inView && freeRoom([x, y, ...half], drawing);
  else if (inView) room = keptInside(room, projection.area);
  else if (String(room) !== String(keptInside(room, projection.area))) return;
  if (!room || lettered.some((other) => overlap(room, other))) return;
  lettered.push(room);
  Object.assign(context, { strokeStyle: theme.colour("muted"), lineWidth: 0.75 });
  if (roams) drawLeader(context, [x, y], room);
  Object.assign(context, { textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { lineWidth: 3, lineJoin: "round" });
  Object.assign(context, { strokeStyle: theme.colour("panel"), fillStyle: theme.colour(colour) });
  context.strokeText(text, room[0], room[1]);
  context.fillText(text, room[0], room[1]);
}
