const SCROLL_KEYS = {
  PageDown: 0.85,
  PageUp: -0.85,
  " ": 0.85,
  ArrowDown: 0.08,
  ArrowUp: -0.08,
  End: 100,
  Home: -100,
};
/** These use the keys themselves. */
const KEY_TAKERS = "input, textarea, select, option, summary, [popover] *";

/** How many of an element's rows of pixels are on the screen. */
export function inSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.max(Math.min(bottom, innerHeight) - Math.max(top, 0), 0);
}

/** Of the elements that match, the one that shows most, if any shows. */
export function mostInSight(root, selector) {
  const shown = [...root.querySelectorAll(selector)].filter(inSight);
  return shown.sort((a, b) => inSight(b) - inSight(a))[0];
}

/** The exhibit of which more than half is on the screen, if there is one. */
export function watchedExhibit(root) {
  const exhibit = mostInSight(root, ".exhibit:not(.waiting)");
  return exhibit && inSight(exhibit) > exhibit.offsetHeight / 2 ? exhibit : null;
}

/** Run a change of layout, and stay at the figure, or else the paragraph, that the reader is at. */
export function keepingPlace(root, change) {
  const watched = watchedExhibit(root);
  const anchor = watched ?? [...root.querySelectorAll(".prose > *")].find(inSight);
  const isAtTop = !root.querySelector(".article")?.scrollTop;
  change();
  if (!isAtTop) anchor?.scrollIntoView({ block: watched ? "center" : "start" });
}

/** An article scrolls inside the page, so the browser gives it neither keys nor its old place. */
export function behaveAsPage(article, id, figure) {
  const [lesson, top] = JSON.parse(sessionStorage.raolabPlace ?? "[]");
  const restore = () => article.scrollTo({ top: lesson === id ? top : 0 });
  document.fonts.ready.then(() => requestAnimationFrame(restore));
  article.onscroll = () => {
    sessionStorage.raolabPlace = JSON.stringify([id, article.scrollTop]);
  };
  const onKey = (event) => {
    const [focused] = event.composedPath();
    const takers = event.key === " " ? `${KEY_TAKERS}, button` : KEY_TAKERS;
    const held = event.ctrlKey || event.metaKey || event.altKey;
    if (!SCROLL_KEYS[event.key] || held || event.defaultPrevented || focused.matches(takers))
      return;
    event.preventDefault();
    const share = SCROLL_KEYS[event.key] * (event.shiftKey && event.key === " " ? -1 : 1);
    article.scrollBy({ top: share * article.clientHeight, behavior: "smooth" });
  };
  figure.scope.addEventListener("keydown", onKey, { signal: figure.removed });
  return () => figure.scope.removeEventListener("keydown", onKey);
}
