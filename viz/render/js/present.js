import { element, isTyping } from "raolab/dom.js";
import { keepingPlace, mostInSight } from "raolab/reading.js";
import { Remote } from "raolab/remote.js";
import { fitExhibits } from "raolab/stops.js";

const REMOTE_KEYS = { PageDown: 1, PageUp: -1 };
const PLAYER_KEYS = {
  " ": (player) => player.toggle(),
  ArrowRight: (player) => player.step(1),
  ArrowLeft: (player) => player.step(-1),
};
const KEYS = "Page Down and Page Up go through it all, Space plays, and P or Esc leaves.";

/** The button and the keys of the presentation mode, which lasts as long as the browser's tab. */
export function PresenterView(figure) {
  const { root } = figure;
  const remote = new Remote(figure);
  const title = `Large type, for a lecture (P). ${KEYS}`;
  const button = element("button", { title, ariaKeyShortcuts: "P" });
  const isOn = () => root.classList.contains("presenting");
  const openCards = () => [...root.querySelectorAll(":popover-open")];
  let fitted = null;

  function show(on) {
    root.classList.toggle("presenting", on);
    document.documentElement.toggleAttribute("data-presenting", on);
    button.textContent = on ? "Leave" : "Present";
    sessionStorage.raolabPresents = on;
    fit(true);
  }

  function fit(again) {
    const { article } = remote;
    if (isOn() && article && (again || article !== fitted)) fitExhibits(article);
    fitted = article;
  }

  function toggle() {
    remote.release();
    letGo();
    keepingPlace(root, () => show(!isOn()));
    if (isOn()) remote.hold();
    figure.say(isOn() ? KEYS : "");
  }

  /** Take the keys from whatever was touched last. */
  function letGo() {
    for (const card of openCards()) card.hidePopover();
    const open = CSS.supports("selector(:open)") && root.querySelector("select:open");
    // A list has no method to close it, but it closes when its place in the page changes.
    if (open) open.parentNode.insertBefore(open, open.nextSibling);
    root.getRootNode().activeElement?.blur();
  }

  function onKey(event) {
    const { key } = event;
    const [focused] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key?.toLowerCase() === "p" && !isTyping(focused) && !focused.matches("option")) {
      event.preventDefault();
      if (!event.repeat) toggle();
    } else if (!isOn()) return;
    else if (REMOTE_KEYS[key]) {
      event.preventDefault();
      event.stopPropagation();
      letGo();
      // A key that is held down must not run on after it is let go.
      if (!(event.repeat && remote.presses.length)) remote.press(REMOTE_KEYS[key]);
    } else if (key === "Escape") {
      if (!openCards().length && !isTyping(focused) && !focused.matches("option")) toggle();
    } else if (PLAYER_KEYS[key]) {
      const takers = key === " " ? "summary, [popover] *" : ".handle, canvas";
      if (isTyping(focused) || focused.matches(`input, select, option, ${takers}`)) return;
      const player = figure.players.get(mostInSight(root, ".player:not(.waiting *)"));
      if (!player) return;
      event.preventDefault();
      remote.cue = 0;
      PLAYER_KEYS[key](player);
    }
  }

  button.onclick = toggle;
  show(sessionStorage.raolabPresents === "true");
  window.addEventListener("keydown", onKey, { capture: true, signal: figure.removed });
  return { element: button, update: () => fit(false) };
}
