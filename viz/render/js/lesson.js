import { element, scrollByKeys, whenChanged } from "raolab/dom.js";

export function ProseView(figure, { id }) {
  const prose = element("div", { className: "prose" });
  let slots = [];
  const fill = whenChanged((name) => {
    const opened = [...prose.querySelectorAll("details")].map((each) => each.open);
    prose.innerHTML = new TextDecoder().decode(figure.arrays.get(name));
    for (const [at, each] of prose.querySelectorAll("details").entries()) each.open = opened[at];
    prose.querySelectorAll(".displayed").forEach(scrollByKeys);
    slots = prose.querySelectorAll("[data-value]");
  });
  const follow = ({ target }) => {
    const link = target.closest("[data-link]");
    if (link) figure.send(id, "follow", Number(link.dataset.link));
  };
  prose.onclick = follow;
  prose.onkeydown = (event) => {
    if (event.key === "Enter") follow(event);
    if (event.key === "Escape") event.target.closest(".term")?.blur();
  };
  function update(block) {
    fill(block.html);
    const values = new Map(block.values);
    for (const slot of slots) {
      const text = values.get(slot.dataset.value);
      if (slot.textContent !== text) slot.textContent = text;
    }
  }
  return { element: prose, update };
}

function form(className, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element("form", { className, onsubmit }, ...children);
}

export function EntryView(figure, { id, label, button }) {
  const input = element("input", { type: "text", maxLength: 200, autocomplete: "off" });
  const send = () => figure.send(id, "enter", input.value);
  if (!button) input.onchange = send;
  const field = element("label", { className: "field" }, element("span", {}, label), input);
  const parts = button ? [field, element("button", { className: "primary" }, button)] : [field];
  const show = whenChanged((value) => {
    if (!input.matches(":focus")) input.value = value;
  });
  function update({ value }) {
    show(value);
    // Without a button, text that was refused or undone must not seem to stand.
    if (!button && figure.settled && !input.matches(":focus")) input.value = value;
  }
  return { element: form("cluster", send, ...parts), update };
}

export function OptionsView(figure, { id }) {
  const list = element("div", { className: "options", role: "group", ariaLabel: "Options" });
  let rows = [];
  const picked = () => [...rows.keys()].filter((at) => rows[at].box.checked);
  const clear = () => rows.forEach(({ words }) => void figure.reconcile(words, []));
  const fill = whenChanged(([count, several]) => {
    clear();
    rows = Array.from({ length: count }, () => ({
      box: element("input", { type: several ? "checkbox" : "radio", name: "option" }),
      words: element("span"),
    }));
    list.replaceChildren(...rows.map(({ box, words }) => element("label", {}, box, words)));
  });
  const tick = whenChanged((places) => {
    for (const [at, { box }] of rows.entries()) box.checked = places.includes(at);
  });
  const check = element("button", { className: "primary" }, "Check");
  return {
    element: form("choosing", () => figure.send(id, "enter", picked()), list, check),
    update(block) {
      fill([block.children.length, block.several]);
      for (const [at, { box, words }] of rows.entries()) {
        figure.reconcile(words, [block.children[at]]);
        // A formula alone would give its box no name.
        box.ariaLabel = words.textContent.trim();
      }
      tick(block.picked);
    },
  };
}

/** Storage is the truth: nothing is written until Python has been told what it holds. */
export function KeeperView(figure, { id }) {
  let [key, known, asking] = ["", null, 0];
  const read = () => {
    try {
      return localStorage.getItem(key) ?? "";
    } catch {
      return known ?? ""; // An embedded page may be denied storage.
    }
  };
  async function restore() {
    asking++;
    known = read();
    await figure.send(id, "restore", known);
    asking--;
  }
  const onStorage = (event) => event.key === key && restore();
  window.addEventListener("storage", onStorage, { signal: figure.removed });
  return {
    element: element("span", { hidden: true }),
    update(block) {
      if (asking) return;
      const isNew = block.key !== key;
      key = block.key;
      if (isNew || !block.text) restore();
      else if (block.text !== known) {
        known = block.text;
        try {
          localStorage.setItem(key, known);
        } catch {
          if (figure.site?.embedded) return; // One figure alone shows no exercises.
          figure.say(
            "This browser keeps nothing for this page. Download your progress to keep it.",
          );
        }
      }
    },
    remove: () => window.removeEventListener("storage", onStorage),
  };
}

export function WatchView(figure) {
  let timer = 0;
  const remove = () => clearInterval(timer);
  figure.removed.addEventListener("abort", remove);
  const update = whenChanged(({ pause }) => {
    remove();
    timer = setInterval(() => document.hidden || figure.poll(), 1000 * pause);
  });
  return { element: element("span", { hidden: true }), update, remove };
}

export function JumpView(figure) {
  const mark = element("span", { hidden: true });
  function update({ number, anchor }) {
    const isNew = figure.jumps !== undefined && number !== figure.jumps;
    figure.jumps = number;
    if (!isNew) return;
    const article = mark.closest(".article");
    const heading = anchor && article.querySelector(`#${CSS.escape(anchor)}`);
    // This comes after the article has put itself where it last was.
    const go = () => (heading || article.firstElementChild).scrollIntoView();
    document.fonts.ready.then(() => requestAnimationFrame(go));
  }
  return { element: mark, update };
}
