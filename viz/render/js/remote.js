import { STILL } from "raolab/dom.js";
import { watchedExhibit } from "raolab/reading.js";
import { fitExhibits, foldsOf, stopsOf } from "raolab/stops.js";

const SCROLL_MILLISECONDS = 450;
/** A tab that is still at work may yet get a player. Presses wait this long for it. */
const PATIENCE_MILLISECONDS = 2500;
/** After this long, a lecturer who sees nothing happen presses again. */
const DOUBT_MILLISECONDS = 700;

const nextFrame = () => new Promise(requestAnimationFrame);

/**
 * What a presenter's two keys do: they go through a player's stops, then a lesson's, and then on
 * to the next tab or lesson. `by` is 1 for forwards and −1 for backwards.
 */
export class Remote {
  constructor(figure) {
    this.figure = figure;
    this.presses = [];
    /** The lesson's stop that the remote went to, until the reader scrolls away. */
    this.cursor = null;
    /** The direction from which a tab was entered, while its player may be yet to come. */
    this.cue = 0;
    /** Whether a lesson is on its way, and when a key was last pressed. */
    this.isOpening = false;
    this.pressedAt = 0;
    const listen = (target, name, act) =>
      target.addEventListener(name, act, { capture: true, signal: figure.removed });
    listen(window, "raolab:painted", () => this.cuePlayer());
    listen(figure.root, "pointerdown", () => {
      this.cue = 0;
    });
    listen(figure.root, "scroll", ({ target }) => {
      const { article, scrollTop } = this.cursor ?? {};
      if (target === article && Math.abs(article.scrollTop - scrollTop) > 2) this.release();
    });
  }

  get article() {
    return this.figure.root.querySelector(".article");
  }

  /** Presses wait their turn, so that none is lost while a tab or a lesson is on its way. */
  async press(by) {
    const pause = performance.now() - this.pressedAt;
    this.pressedAt += pause;
    // A press that only repeats an unanswered one would skip the start of a slow lesson.
    if (this.isOpening && pause > DOUBT_MILLISECONDS && by === this.presses[0]) return;
    if (this.presses.push(by) > 1) return;
    this.figure.setBusy(true);
    try {
      for (; this.presses.length; this.presses.shift()) await this.step(this.presses[0]);
    } finally {
      this.presses = [];
      this.figure.setBusy(false);
    }
  }

  async step(by) {
    const { article, figure } = this;
    this.cue = 0;
    figure.say("");
    if (article) {
      if (this.stepLesson(article, by)) return;
      const turn = figure.root.querySelector(`[data-id="${by > 0 ? "next" : "previous"}-lesson"]`);
      if (!turn) return this.sayEnd(by, "course");
      const slow = setTimeout(() => figure.say("Opening the lesson…"), DOUBT_MILLISECONDS);
      this.isOpening = true;
      await this.turn(turn, () => this.article !== article);
      this.isOpening = false;
      clearTimeout(slow);
      if (this.article !== article) figure.say("");
      if (this.article && this.article !== article) await this.enterLesson(this.article, by);
    } else if (!this.playerIn(figure.root)?.toStop(by)) {
      const shown = () => figure.root.querySelector('.tabs > [aria-pressed="true"]');
      const from = shown();
      const tab = by > 0 ? from?.nextElementSibling : from?.previousElementSibling;
      if (!tab) return this.sayEnd(by, "page");
      await this.turn(tab, () => shown() !== from);
      await this.enterTab(by);
    }
  }

  sayEnd(by, what) {
    this.figure.say(`This is the ${by > 0 ? "end" : "start"} of the ${what}.`);
  }

  playerIn(block) {
    return this.figure.players.get(block?.querySelector(".player"));
  }

  /** Press a tab's or a lesson's button, and wait for the scene that answers it. */
  turn(button, hasTurned) {
    for (const player of this.figure.root.querySelectorAll(".player"))
      this.figure.players.get(player).finish();
    button.click();
    this.figure.holdsStill = true;
    return this.figure.painted(({ settled }) => settled || hasTurned());
  }

  async enterTab(by) {
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    this.cue = by;
    this.cuePlayer();
    const waits = () => this.cue && !this.playerIn(this.figure.root)?.canMove();
    while (waits() && performance.now() < deadline) await nextFrame();
  }

  /** A tab's player starts at the end from which the tab was entered. */
  cuePlayer() {
    if (!this.cue) return;
    this.playerIn(this.figure.root)?.toEnd(-this.cue);
    if (!this.figure.root.querySelector(".progress")) this.cue = 0;
  }

  async enterLesson(article, by) {
    // The article takes its first place, and its formulas their size, once the fonts are in.
    await nextFrame();
    await document.fonts.ready;
    await nextFrame();
    if (!article.isConnected) return;
    fitExhibits(article);
    const { stops } = stopsOf(article);
    this.goTo(article, stops, by > 0 ? 0 : stops.length - 1, by, 0);
  }

  /** False if the lesson has no further stop. */
  stepLesson(article, by) {
    // Live numbers can change a paragraph's height, and a stop under way must not move with it.
    this.arrive?.();
    const { cursor } = this;
    const isSteering = cursor?.article === article && cursor.height === article.clientHeight;
    if (!isSteering) fitExhibits(article);
    const { stops, position, passed } = stopsOf(article);
    const folds = foldsOf(article);
    let at = cursor?.at;
    /** The reader has scrolled by hand, and is on the way to stop `at`, not there. */
    let isBetween = false;
    if (!isSteering || stops.length !== cursor.stops) {
      const reached = stops.findLastIndex(({ top, opened }) => {
        const fold = folds[opened - 1];
        return top <= position + 2 && (!fold || fold.open || passed.includes(fold));
      });
      const watched = stops.findIndex(({ exhibit }) => isWhole(exhibit, article));
      at = Math.max(reached, watched);
      isBetween = at === watched ? by > 0 && watched > reached : position > stops[at].top + 2;
      if (isBetween && at !== watched && by > 0) at++;
    }
    if (!isBetween && this.playerIn(stops[at].exhibit)?.toStop(by)) return true;
    if (!isBetween) at += by;
    // An answer that was opened by hand needs no press.
    const isIdle = ({ top, opened, exhibit }) =>
      !exhibit && Math.abs(top - position) < 2 && folds[opened - 1]?.open;
    while (by > 0 && stops[at] && isIdle(stops[at])) at++;
    if (stops[at]) this.goTo(article, stops, at, by, STILL.matches ? 0 : SCROLL_MILLISECONDS);
    return Boolean(stops[at]);
  }

  goTo(article, stops, at, by, milliseconds) {
    const { top, opened, exhibit } = stops[at];
    for (const [index, fold] of foldsOf(article).entries())
      fold.open = index < opened || (by > 0 && fold.open && fold.offsetTop > top);
    this.playerIn(exhibit)?.toEnd(-by);
    const from = article.scrollTop;
    const cursor = { article, at, stops: stops.length, height: article.clientHeight };
    this.cursor = Object.assign(cursor, { scrollTop: from });
    hideCutExhibits(article, top - from, exhibit);
    const started = performance.now();
    const scroll = (share) => {
      if (this.cursor !== cursor) return;
      article.scrollTop = from + (top - from) * (1 - (1 - share) ** 3);
      cursor.scrollTop = article.scrollTop;
      cancelAnimationFrame(this.scrolling);
      this.arrive = share < 1 ? () => scroll(1) : null;
      if (share < 1) this.scrolling = requestAnimationFrame(tick);
    };
    const tick = () => scroll(Math.min((performance.now() - started) / milliseconds, 1));
    scroll(milliseconds ? 0 : 1);
  }

  /** Take over an article as it stands. */
  hold() {
    const { article } = this;
    if (!article) return;
    this.cursor = { article, scrollTop: article.scrollTop };
    hideCutExhibits(article, 0, article.scrollTop ? watchedExhibit(article) : null);
  }

  /** Leave the article to the reader. */
  release() {
    this.cursor = null;
    this.arrive = null;
    this.cue = 0;
    for (const exhibit of this.figure.root.querySelectorAll(".exhibit.waiting"))
      exhibit.classList.remove("waiting");
  }
}

/** A figure that a stop would cut in half waits unseen for its own. */
function hideCutExhibits(article, shift, spared) {
  for (const exhibit of article.querySelectorAll(".exhibit"))
    exhibit.classList.toggle("waiting", exhibit !== spared && !isWhole(exhibit, article, shift));
}

/** Whether a block is wholly on the screen, once the article has scrolled by `shift`. */
function isWhole(block, article, shift = 0) {
  if (!block) return false;
  const [inner, outer] = [block, article].map((each) => each.getBoundingClientRect());
  return inner.top - shift >= outer.top - 1 && inner.bottom - shift <= outer.bottom + 1;
}
