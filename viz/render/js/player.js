import { clamp, element, iconButton } from "raolab/dom.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");
const PLAY = "M4.5 2.5v11l9-5.5z";
const PAUSE = "M4 3h2v10H4zM10 3h2v10h-2z";

/** Keeps the clock. Frames that Python has no time for are skipped, so the pace holds. */
export function PlayerView(figure, first) {
  let block = first;
  let position = first.frame;
  let direction = 1;
  let ticking = 0;
  let played = "";
  let lastTick = 0;

  function seek(to) {
    const before = Math.round(position);
    position = clamp(to, 0, block.frames - 1);
    scrubber.value = Math.round(position);
    // The last frame so far may not be the last to come, so the end is asked for by name.
    const frame = Math.round(position);
    if (frame !== before) figure.send(block.id, "seek", frame < block.frames - 1 ? frame : null);
  }

  function tick(now) {
    // A hidden tab gets no ticks; it resumes where it was.
    const seconds = clamp(now - lastTick, 0, 200) / 1000;
    lastTick = now;
    seek(position + direction * seconds * block.frames_per_second * Number(speed.value));
    const atEnd = position === (direction > 0 ? block.frames - 1 : 0);
    if (atEnd && !block.bounce) return setPlaying(false);
    if (atEnd) direction = -direction;
    ticking = requestAnimationFrame(tick);
  }

  function setPlaying(playing) {
    cancelAnimationFrame(ticking);
    ticking = 0;
    play.querySelector("path").setAttribute("d", playing ? PAUSE : PLAY);
    play.ariaLabel = play.title = playing ? "Pause" : "Play";
    if (!playing) return;
    if (position >= block.frames - 1) seek(0);
    direction = 1;
    lastTick = performance.now();
    ticking = requestAnimationFrame(tick);
  }

  function step(by) {
    setPlaying(false);
    const round = by > 0 ? Math.floor : Math.ceil;
    seek((round(Math.round(position) / block.stride) + by) * block.stride);
  }

  const play = iconButton("Play", PLAY, () => setPlaying(!ticking));
  play.classList.add("play");
  const scrubber = element("input", { type: "range", min: 0, ariaLabel: "Position" });
  scrubber.oninput = () => {
    setPlaying(false);
    seek(scrubber.valueAsNumber);
  };
  const caption = element("output", { ariaLive: "off" });
  const speeds = [0.25, 0.5, 1, 2, 4].map((x) => new Option(`${x}×`, x, x === 1, x === 1));
  const speed = element("select", { ariaLabel: "Speed", title: "Speed" }, ...speeds);
  const back = iconButton("Step back", "M12 3.5v9L5.5 8zM4 3.5v9", () => step(-1));
  const forward = iconButton("Step forward", "M4 3.5v9L10.5 8zM12 3.5v9", () => step(1));

  return {
    element: element("div", { className: "player" }, play, back, forward, scrubber, caption, speed),
    update(next) {
      block = next;
      scrubber.max = block.frames - 1;
      if (block.autoplay && block.autoplay !== played && !STILL.matches && !figure.holdsStill) {
        position = block.frames;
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
