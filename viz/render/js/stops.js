/** The clear space above and below what a stop shows, in pixels. */
const MARGIN = 20;
/** What is taller than the screen moves by this share of it, so that no line is lost at a fold. */
const PAGE_SHARE = 0.8;
/** An exhibit gives up at most this share of the screen to the paragraph with its numbers. */
const COMPANION_SHARE = 0.36;

/** The paragraph beside an exhibit that holds its live numbers, if there is room for it. */
function companionOf(exhibit, height) {
  const inProse = (block, end) => (block?.matches(".prose") ? block[end] : null);
  const before = exhibit.previousElementSibling;
  // A lone paragraph between two exhibits tells of the first.
  const isTaken =
    before?.childElementCount === 1 && before.previousElementSibling?.matches(".exhibit");
  return [
    inProse(exhibit.nextElementSibling, "firstElementChild"),
    isTaken ? null : inProse(before, "lastElementChild"),
  ].find(
    (block) =>
      block?.querySelector(".live") &&
      !block.matches("details") &&
      block.offsetHeight < COMPANION_SHARE * height,
  );
}

/** Let each exhibit be only so tall that it is on the screen together with its numbers. */
export function fitExhibits(article) {
  for (const exhibit of article.querySelectorAll(".exhibit")) {
    const taken = companionOf(exhibit, article.clientHeight)?.offsetHeight ?? 0;
    const room = article.clientHeight - 2 * MARGIN - (taken && taken + 28);
    exhibit.style.setProperty("--room", `${room}px`);
  }
}

/** The folded parts of the prose. An exercise's hints are the reader's to open. */
export function foldsOf(article) {
  return [...article.querySelectorAll(".prose details")].filter(
    (fold) => !fold.closest(".exercise"),
  );
}

/** The blocks that are kept whole, in reading order. A fold comes before its contents. */
function* blocksOf(parent, room) {
  for (const block of parent.children) {
    if (block.matches("summary") || !block.getClientRects().length) continue;
    const isLong = block.matches("div, ol, ul, blockquote") && block.offsetHeight > room;
    const splits = block.matches(".prose") || isLong || block.querySelector("details");
    if (block.matches(".exhibit, .exercise")) yield block;
    else if (block.matches("details")) yield* [block, ...blocksOf(block, room)];
    else if (splits && block.children.length) yield* blocksOf(block, room);
    else yield block;
  }
}

/**
 * Cut a lesson, whose folds must all be open, into the screens that a remote stops at.
 * A stop has its `top`, the number of folds `opened` by then, and perhaps an `exhibit`.
 */
function paginate(article, folds) {
  const height = article.clientHeight;
  const room = height - 2 * MARGIN;
  const origin = article.getBoundingClientRect().top - article.scrollTop;
  const top = (block) => block.getBoundingClientRect().top - origin;
  const bottom = (block) => block.getBoundingClientRect().bottom - origin;
  const stops = [{ top: 0, opened: 0 }];
  const now = () => stops.at(-1);
  const add = (to, opened = now().opened) => stops.push({ top: Math.max(to, now().top), opened });
  const isShown = (end) => end <= now().top + height - MARGIN / 2;
  function show(start, end) {
    if (!isShown(end) && start - MARGIN > now().top) add(start - MARGIN);
    while (!isShown(end)) add(Math.min(now().top + PAGE_SHARE * height, end + MARGIN - height));
  }

  const blocks = [...blocksOf(article.querySelector(".lesson"), room)];
  const head = (block) => (folds.includes(block) && block.querySelector("summary")) || block;
  for (const [at, block] of blocks.entries()) {
    const [before, after] = [blocks[at - 1], blocks[at + 1]];
    const fits = (first, last) => last && bottom(last) - top(first) <= room;
    if (block.matches(".exhibit")) {
      const pair = [block, companionOf(block, height) ?? block].sort((a, b) => top(a) - top(b));
      const [first, last] = fits(...pair) ? pair : [block, block];
      const isWhole = isShown(bottom(last)) && top(block) >= now().top;
      if (!isWhole || now().exhibit || now().opened > (stops.at(-2)?.opened ?? 0))
        add(top(first) - MARGIN);
      now().exhibit = block;
      show(top(block), bottom(block));
    } else if (folds.includes(block)) {
      show(top(block), bottom(head(block)));
      // An answer opens under as much as fits of what led to it.
      const context = blocks.slice(0, at).find((earlier) => fits(earlier, block)) ?? block;
      const to = isShown(bottom(block)) ? now().top : top(context) - MARGIN;
      add(to, folds.indexOf(block) + 1);
    } else {
      // A heading stays with what follows it, and so does a question with its folded answer.
      const leads = block.matches("h1, h2, h3, h4, hr") || folds.includes(after);
      const joins =
        leads && after && !before?.matches("h1, h2, h3, h4") && fits(block, head(after));
      show(top(block), bottom(joins ? head(after) : block));
    }
  }
  return stops;
}

/**
 * A lesson's stops, and `position`: how far the article would be scrolled with every fold open.
 * They are measured with every fold open, so they are the same on the way back.
 */
export function stopsOf(article) {
  const { scrollTop } = article;
  const folds = foldsOf(article);
  const closed = folds.filter((fold) => !fold.open);
  const edge = article.getBoundingClientRect().top;
  const passed = closed.filter((fold) => fold.getBoundingClientRect().bottom <= edge);
  const heightOfPassed = () => passed.reduce((sum, fold) => sum + fold.offsetHeight, 0);
  const before = heightOfPassed();
  for (const fold of closed) fold.open = true;
  const position = scrollTop + heightOfPassed() - before;
  const stops = paginate(article, folds);
  for (const fold of closed) fold.open = false;
  article.scrollTop = scrollTop;
  return { stops, position, passed };
}
