import { Channel } from "raolab/channel.js";
import { element } from "raolab/dom.js";
import { dropZones, save } from "raolab/files.js";
import { Theme } from "raolab/theme.js";
import { reconcile } from "raolab/tree.js";

const NOTICE_MILLISECONDS = 7000;
const LOST = "raolab cannot be reached. Your edits are kept, and go through when it is back.";
const NEW_TOKEN = " If it was started again, open its new link in this tab.";

/**
 * Show in `host` the page at the other end of a transport, and return how to remove it.
 * `figure` is what the views of all blocks share. `scope` hears keys and dropped files.
 * A published `site` has a `preview`: a first scene, to show until Python has answered.
 */
export function mount(host, transport, { tab, scope = window, site, preview } = {}) {
  const root = element("div", { className: "figure" });
  const notice = element("div", { className: "notice", role: "status" });

  const stale = new Set();
  const removed = new AbortController();
  const zones = dropZones(scope, removed.signal);
  host.append(root, zones, notice);
  let answer = null;
  let frame = 0;
  let noticeTimer = 0;
  let connected = true;
  let busy = false;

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
      figure.isPreview = Boolean(fresh.isPreview);
      figure.settled = channel.idle && !figure.isPreview;
      reconcile(root, [fresh.scene], figure);
    }
    frame = 0;
    const plots = [...figure.plots].filter((plot) => stale.has(plot));
    stale.clear();
    for (const plot of plots) plot.draw();
    root.ariaBusy =
      busy || figure.isPreview || !channel.idle || Boolean(root.querySelector(".progress"));
    if (fresh) {
      const detail = {
        inputAt: fresh.inputAt,
        settled: figure.settled,
        isPreview: figure.isPreview,
      };
      window.dispatchEvent(new CustomEvent("raolab:painted", { detail }));
    }
  }

  function schedule() {
    if (!frame && !removed.signal.aborted) frame = requestAnimationFrame(paint);
  }

  function onAnswer(received) {
    answer = received;
    if (received.notice) say(received.notice);
    let at = 0;
    for (const [name, length] of received.downloads) {
      save(name, received.arrays.get("attachment").slice(at, at + length));
      at += length;
    }
    schedule();
  }

  function onConnection(isOpen) {
    connected = isOpen;
    say(isOpen ? "" : LOST + (location.search ? NEW_TOKEN : ""));
    // A server that has started again does not know what the cameras show.
    for (const camera of isOpen ? figure.cameras.values() : []) camera.reportAgain();
  }

  const channel = new Channel(transport, tab, { onAnswer, onConnection });
  const figure = {
    arrays: new Map(),
    root,
    scope,
    site,
    cameras: new Map(),
    /** Boxes from a link, for cameras that are yet to take them. */
    framings: new Map(),
    /** A view from a link stays at its frame until the user acts. */
    holdsStill: Boolean(location.hash),
    plots: new Set(),
    /** What steers each player, by its element. */
    players: new WeakMap(),
    /** Whether the scene on screen has taken in every event so far. */
    settled: true,
    removed: removed.signal,
    theme: new Theme(root, removed.signal, () => figure.plots.forEach(figure.redraw)),
    redraw(plot) {
      stale.add(plot);
      schedule();
    },
    reconcile: (parent, blocks) => reconcile(parent, blocks, figure),
    send(target, action, value, more) {
      if (site?.takes(target, action, value)) return Promise.resolve();
      if (["choose", "press", "type"].includes(action) && connected) say("");
      if (["choose", "press"].includes(action)) figure.holdsStill = false;
      figure.settled = false;
      root.ariaBusy = true;
      return channel.send({ target, action, value, ...more });
    },
    /** Resolves once a scene is on the screen for which `isAwaited` holds. */
    painted(isAwaited = () => true) {
      return new Promise((resolve) => {
        const check = ({ detail }) => {
          if (!isAwaited(detail)) return;
          window.removeEventListener("raolab:painted", check);
          resolve();
        };
        window.addEventListener("raolab:painted", check);
      });
    },
    /** Mark the figure as busy with something that the browser itself does. */
    setBusy(isBusy) {
      busy = isBusy;
      if (busy) root.ariaBusy = true;
      else schedule();
    },
    poll() {
      if (!channel.idle) return;
      root.ariaBusy = true;
      channel.flush();
    },
    say,
    zones,
    /** The drops that take certain files wherever on the page they land, with their tests. */
    claims: new Map(),
    uploads: 0,
    /** The files sent from this page, by name, in case the server asks for them again. */
    sent: new Map(),
  };

  if (site) site.figure = figure;
  if (preview) channel.preview(preview).then(() => transport.connect(channel));
  else transport.connect(channel);
  return () => {
    cancelAnimationFrame(frame);
    reconcile(root, [], figure);
    for (const each of [root, zones, notice]) each.remove();
    removed.abort();
  };
}
