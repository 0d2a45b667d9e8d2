import { clamp, element } from "raolab/dom.js";

const CARD_GAP = 14;

/** The text of a number that has few digits, as a typed one has, or else null. */
export function inFull(value) {
  const [short, long] = [10, 13].map((digits) => Number(value.toPrecision(digits)));
  return short === long ? String(short).replaceAll("-", "−") : null;
}

/** A typed number in full, and a dragged or fitted one in short. */
export function textOf(value) {
  return inFull(value) ?? inFull(Number(value.toPrecision(5)));
}

/** A box for a number. Python reads its text. A phone's number pad has no minus sign. */
export function numberBox(lowest) {
  const box = element("input", { className: "exact", type: "text", spellcheck: false });
  Object.assign(box, { autocomplete: "off", inputMode: lowest < 0 ? "text" : "decimal" });
  box.onfocus = () => box.select();
  return box;
}

/**
 * Open a card of boxes beside `anchor`, for the `quantities` of the block `id`.
 * It stays open, with the reason, while Python refuses what was typed.
 */
export function openCard(figure, anchor, { id, title, quantities, extras = [], onTaken }) {
  const boxes = quantities.map(({ value, bounds }) =>
    Object.assign(numberBox(bounds[0]), { defaultValue: textOf(value) }),
  );
  const fields = quantities.map(({ name }, at) => element("label", {}, name, boxes[at]));
  const refusal = element("p", { className: "alert", role: "alert" });
  const row = element("div", { className: "boxes" }, ...fields);
  row.append(element("button", { className: "primary" }, "Set"));
  const card = element(
    "form",
    { className: "exact-card", popover: "auto", ariaLabel: title },
    element("p", { className: "name" }, title),
    row,
    refusal,
    ...extras,
  );

  function place() {
    const { left, right, top, bottom } = anchor.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = card;
    const fitsBelow = bottom + CARD_GAP + height < innerHeight;
    card.style.left = `${clamp((left + right - width) / 2, 8, innerWidth - width - 8)}px`;
    card.style.top = `${Math.max(fitsBelow ? bottom + CARD_GAP : top - CARD_GAP - height, 8)}px`;
  }

  const edited = new Set();
  card.oninput = ({ target }) => edited.add(target);
  card.onsubmit = async (event) => {
    event.preventDefault();
    // A box shows a dragged value in short, and must not round it by being left alone.
    const texts = boxes.map((box) => (edited.has(box) ? box.value : null));
    if (texts.some((text) => text !== null)) {
      const { notice } = await figure.send(id, "type", texts);
      if (notice && card.isConnected) {
        figure.say("");
        refusal.textContent = notice;
        return place();
      }
      if (!notice) onTaken?.();
    }
    if (card.matches(":popover-open")) card.hidePopover();
  };
  card.ontoggle = ({ newState }) => newState === "closed" && card.remove();
  anchor.after(card);
  anchor.focus({ preventScroll: true });
  card.showPopover();
  place();
  boxes[0].focus({ preventScroll: true });
}

/** Whether drags snap to round values. It holds for every figure of a browser tab. */
export const snapping = {
  on: false,
  set(figure, on) {
    this.on = on;
    figure.plots.forEach(figure.redraw);
    withStorage((storage) => storage.setItem("raolabSnaps", on));
  },
};

/** A notebook's frame may be denied the storage. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

snapping.on = withStorage((storage) => storage.raolabSnaps) === "true";
