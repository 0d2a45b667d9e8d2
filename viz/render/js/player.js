import { clamp, element, iconButton, STILL } from "raolab/dom.js";
import { openCard } from "raolab/exact.js";

const PLAY = "M4.5 2.5v11l9-5.5z";
const PAUSE = "M4 3h2v10H4zM10 3h2v10h-2z";
/** The way to a remote's next stop takes as long as in play, within these limits. */
const GLIDE_SECONDS = { least: 0.5, most: 2.5 };

/** Keeps the clock. Frames that Python has no time for are skipped, so the pace holds. */
export function PlayerView(figure, first) {
  let block = first;
  let position = first.frame;
  let direction = 1;
  let ticking = 0;
  let played = "";
  let lastTick = 0;
  /** The `frame` that it is on its way to for a remote, and its `pace`. */
  let glide = null;
  /** Whether anyone has moved it. It may also stand at its end by default, or after autoplay. */
  let touched = false;

  const last = () => block.frames - 1;
  const usualPace = () => block.frames_per_second * Number(speed.value);

  function seek(to) {
    const before = Math.round(position);
    position = clamp(to, 0, last());
    scrubber.value = Math.round(position);
    // The last frame so far may not be the last to come, so the end is asked for by name.
    const frame = Math.round(position);
    if (frame !== before) figure.send(block.id, "seek", frame < last() ? frame : null);
  }

  function tick(now) {
    // A hidden tab gets no ticks; it resumes where it was.
    const seconds = clamp(now - lastTick, 0, 200) / 1000;
    lastTick = now;
    const end = Math.min(glide?.frame ?? (direction > 0 ? last() : 0), last());
    const way = seconds * (glide?.pace ?? usualPace());
    seek(Math.abs(end - position) <= way ? end : position + direction * way);
    if (position === end && (glide || !block.bounce)) return setPlaying(false);
    if (position === end) direction = -direction;
    ticking = requestAnimationFrame(tick);
  }

  function setPlaying(playing) {
    cancelAnimationFrame(ticking);
    ticking = 0;
    glide = null;
    play.querySelector("path").setAttribute("d", playing ? PAUSE : PLAY);
    play.ariaLabel = play.title = playing ? "Pause" : "Play";
    if (!playing) return;
    direction = 1;
    lastTick = performance.now();
    ticking = requestAnimationFrame(tick);
  }

  function jump(to) {
    touched = true;
    setPlaying(false);
    seek(to);
  }

  function toggle() {
    touched = true;
    if (!ticking && position >= last()) seek(0);
    setPlaying(!ticking);
  }

  function step(by) {
    const round = by > 0 ? Math.floor : Math.ceil;
    jump((round(Math.round(position) / block.stride) + by) * block.stride);
  }

  /** Go to the next stop in a direction. False if there is none. */
  function toStop(by) {
    const inner = block.stops ?? [1, 2, 3].map((quarter) => Math.round((quarter * last()) / 4));
    const from = glide?.frame ?? Math.round(position);
    // A run that nobody has shown yet is not passed over because it stands at its end.
    if (by > 0 && !touched && from === last() && last() > 0) {
      jump(0);
      return true;
    }
    const ahead = [0, ...inner, last()].filter((at) => at <= last() && by * (at - from) > 0);
    if (!ahead.length) return false;
    const frame = by > 0 ? Math.min(...ahead) : Math.max(...ahead);
    const way = Math.abs(frame - position);
    jump(STILL.matches || !way ? frame : position);
    if (position === frame) return true;
    const { least, most } = GLIDE_SECONDS;
    setPlaying(true);
    direction = Math.sign(frame - position);
    glide = { frame, pace: way / (by > 0 ? clamp(way / usualPace(), least, most) : least) };
    return true;
  }

  function type() {
    jump(position);
    const { name, first: start, frames } = block.timeline;
    const quantities = [{ name, value: start + Math.round(position) / frames, bounds: [start] }];
    openCard(figure, typed, { id: block.id, title: "Go to", quantities });
  }

  const play = iconButton("Play", PLAY, toggle);
  play.classList.add("play");
  const scrubber = element("input", { type: "range", min: 0, ariaLabel: "Position" });
  scrubber.oninput = () => jump(scrubber.valueAsNumber);
  const caption = element("output", { ariaLive: "off" });
  const typed = element("button", { className: "position", title: "Type a position" }, caption);
  typed.onclick = type;
  const speeds = [0.25, 0.5, 1, 2, 4].map((x) => new Option(`${x}×`, x, x === 1, x === 1));
  const speed = element("select", { ariaLabel: "Speed", title: "Speed" }, ...speeds);
  const back = iconButton("Step back", "M12 3.5v9L5.5 8zM4 3.5v9", () => step(-1));
  const forward = iconButton("Step forward", "M4 3.5v9L10.5 8zM12 3.5v9", () => step(1));
  // A recording has no Python to read what is typed.
  const parts = [play, back, forward, scrubber, first.on_seek ? typed : caption, speed];
  const bar = element("div", { className: "player" }, ...parts);
  figure.players.set(bar, {
    toggle,
    step,
    toStop,
    toEnd: (side) => jump(side > 0 ? last() : 0),
    finish: () => ticking && jump(glide?.frame ?? position),
    canMove: () => last() > 0,
  });

  return {
    element: bar,
    update(next) {
      block = figure.isPreview ? { ...next, autoplay: "" } : next;
      scrubber.max = last();
      if (block.autoplay && block.autoplay !== played && !STILL.matches && !figure.holdsStill) {
        position = block.frames;
        seek(0);
        setPlaying(true);
      }
      played = block.autoplay || played;
      if (!ticking && figure.settled) position = block.frame;
      scrubber.value = Math.round(position);
      caption.textContent = block.caption;
    },
    remove: () => cancelAnimationFrame(ticking),
  };
}
