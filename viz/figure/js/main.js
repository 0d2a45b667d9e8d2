import { Channel } from "./channel.js";
import { element } from "./dom.js";
import { dropZones, save } from "./files.js";
import { Theme } from "./theme.js";
import { reconcile } from "./tree.js";

const NOTICE_MILLISECONDS = 7000;

/** Panel's entry point. `figure` is what every view shares. */
export function render({ model, el }) {
  const root = element("div", { className: "figure" });
  const notice = element("div", { className: "notice", role: "status" });

  const stale = new Set();
  const removed = new AbortController();
  // In a notebook, keys and dropped files elsewhere on the page are not ours.
  const scope = model.embedded ? el : window;
  const zones = dropZones(scope, removed.signal);
  el.append(root, zones, notice);
  let answer = null;
  let frame = 0;
  let noticeTimer = 0;
  let connected = true;

  function say(text) {
    notice.textContent = text;
    clearTimeout(noticeTimer);
    if (connected) noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MILLISECONDS);
  }

  function paint() {
    const fresh = answer;
    answer = null;
    if (fresh) {
      figure.arrays = fresh.arrays;
      figure.settled = channel.idle;
      reconcile(root, [fresh.scene], figure);
    }
    frame = 0;
    const plots = [...figure.plots].filter((plot) => stale.has(plot));
    stale.clear();
    for (const plot of plots) plot.draw();
    root.ariaBusy = !channel.idle || Boolean(root.querySelector(".progress"));
    if (fresh) {
      const detail = { inputAt: fresh.inputAt, settled: channel.idle };
      window.dispatchEvent(new CustomEvent("raolab:painted", { detail }));
    }
  }

  function schedule() {
    if (!frame) frame = requestAnimationFrame(paint);
  }

  const channel = new Channel(model, (received) => {
    answer = received;
    if (received.notice) say(received.notice);
    let at = 0;
    for (const [name, length] of received.downloads) {
      save(name, received.arrays.get("attachment").slice(at, at + length));
      at += length;
    }
    schedule();
  });

  const figure = {
    arrays: new Map(),
    root,
    scope,
    cameras: new Map(),
    /** Boxes from a link, for cameras that are yet to take them. */
    framings: new Map(),
    /** A view from a link stays at its frame until the user acts. */
    holdsStill: Boolean(location.hash),
    plots: new Set(),
    /** Whether the scene on screen has taken in every event so far. */
    settled: true,
    removed: removed.signal,
    theme: new Theme(root, removed.signal, () => figure.plots.forEach(figure.redraw)),
    redraw(plot) {
      stale.add(plot);
      schedule();
    },
    send(target, action, value) {
      if (["choose", "press"].includes(action) && connected) say("");
      if (["choose", "press"].includes(action)) figure.holdsStill = false;
      figure.settled = false;
      root.ariaBusy = true;
      return channel.send({ target, action, value });
    },
    poll() {
      if (channel.idle) channel.flush();
    },
    say,
    zones,
    /** The drop that takes files with a suffix, wherever on the page they land. */
    claims: new Map(),
    uploads: 0,
  };

  model.document?.on_event("connection_lost", () => {
    connected = false;
    say(
      "The connection to raolab is lost. Check that it is running, then reload the page: it keeps your work for an hour, unless it was stopped.",
    );
  });
  model.on("remove", () => removed.abort());
  channel.flush();
}
