import { element } from "raolab/dom.js";
import { mount } from "raolab/figure.js";
import { startPython } from "raolab/hosts/python.js";
import { Tab } from "raolab/tab.js";

const ELSEWHERE = "That opens only in the installed raolab app, since it reads files.";
const NO_SERVER =
  "The figures move only when a web server serves this folder, as with: python -m http.server";

/** Storage that lasts as long as this document. */
function memory() {
  const storage = {};
  return Object.defineProperties(storage, {
    getItem: { value: (key) => storage[key] ?? null },
    setItem: { value: (key, text) => Object.assign(storage, { [key]: String(text) }) },
    removeItem: { value: (key) => delete storage[key] },
  });
}

/** Embedded figures must not share one state, and a page in a frame may be denied storage. */
function secureStorage(isEmbedded) {
  try {
    if (!isEmbedded && sessionStorage) return;
  } catch {}
  Object.defineProperty(window, "sessionStorage", { value: memory() });
}

/** The scene that a page's HTML holds, as Python would have sent it. */
async function sceneIn(page) {
  const text = atob(page.getElementById("scene").textContent);
  const packed = new Blob([Uint8Array.from(text, (letter) => letter.charCodeAt(0))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/** A published site. Its pages take turns in one document, so that Python starts only once. */
class Site {
  constructor() {
    const { root, python, title, pages, lessons, links } = JSON.parse(
      document.getElementById("site").textContent,
    );
    Object.assign(this, {
      title,
      pages,
      links,
      lessons: new Map(lessons),
      isReady: false,
      turns: 0,
    });
    this.root = new URL(root, location.href);
    // Some hosts, such as a learning platform's file store, have no page for a folder's address.
    this.file = location.pathname.endsWith("/index.html") ? "index.html" : "";
    this.embedded = new URLSearchParams(location.search).get("figure");
    secureStorage(this.embedded !== null);
    this.tab = new Tab(this.here().path, this.root.pathname);
    this.python = new Promise((resolve) => {
      this.load = () => resolve(this.startPython(new URL(python, this.root).href));
    });
  }

  /** The page and the lesson that the address names. */
  here() {
    const parts = location.pathname.slice(this.root.pathname.length).split("/");
    const key = decodeURIComponent(parts[1] ?? "");
    return {
      path: parts[0] in this.pages ? parts[0] : "learn",
      lesson: this.lessons.has(key) ? key : "",
    };
  }

  addressOf(path, lesson, file = this.file) {
    const folder = path === "learn" && lesson ? `learn/${encodeURIComponent(lesson)}` : path;
    return new URL(`${folder}/${file}${location.search}`, this.root).href;
  }

  /** The address of a view of the page on show. */
  address(view) {
    this.name(view);
    return this.addressOf(this.path, view);
  }

  name(lesson) {
    const own = this.path === "learn" ? this.lessons.get(lesson) : this.pages[this.path];
    document.title = [own, this.title].filter(Boolean).join(" · ");
  }

  go(path, lesson = "") {
    if (!(path in this.pages)) return this.figure.say(ELSEWHERE);
    if (this.embedded !== null && path !== this.path) return;
    history.pushState(null, "", this.addressOf(path, lesson));
    return this.show();
  }

  /** Follow a link in a lesson's prose. One to a view's page has to wait for Python. */
  follows([kind, target, detail] = []) {
    const scroll = () => document.getElementById(detail)?.scrollIntoView();
    // This comes after the article has put itself where it last was.
    const toHeading = () => document.fonts.ready.then(() => requestAnimationFrame(scroll));
    if (kind === "lesson") this.go("learn", target)?.then(toHeading);
    else if (kind === "page") this.go(target);
    else if (kind === "file")
      element("a", { href: `${this.root}static/${target}`, download: detail }).click();
    else return false;
    return true;
  }

  /** Until Python is ready, a lesson is turned to by showing its first scene. */
  takes(target, action, index) {
    if (this.isReady || this.path !== "learn") return false;
    const keys = [...this.lessons.keys()];
    const at = Math.max(keys.indexOf(this.here().lesson), 0);
    if (action === "follow") return this.follows(this.links[keys[at]][index]);
    const to = { view: index, "next-lesson": at + 1, "previous-lesson": at - 1 }[target];
    if (!keys[to]) return false;
    this.go("learn", keys[to]);
    return true;
  }

  async firstScene({ path, lesson }) {
    const answer = await fetch(this.addressOf(path, lesson, "index.html"));
    return sceneIn(new DOMParser().parseFromString(await answer.text(), "text/html"));
  }

  /** Show the page that the address names, at first as `preview` has it. */
  async show(preview) {
    const [place, turn] = [this.here(), ++this.turns];
    preview ??= this.isReady ? null : await this.firstScene(place).catch(() => null);
    if (turn !== this.turns) return;
    this.leave?.();
    this.path = place.path;
    this.name(place.lesson);
    for (const link of document.querySelectorAll("body > header nav a"))
      link.ariaCurrent = link.textContent === this.pages[place.path] ? "page" : null;
    const host = document.getElementById("host");
    const plain = [...host.children];
    let line = null;
    const transport = {
      connect: async (listener) => {
        const python = await this.python;
        if (!python || turn !== this.turns) return;
        line = python.transport(place.path);
        line.connect(listener);
      },
      send: (bytes) => line.send(bytes),
    };
    const tab = this.tab.turnedTo(place.path, place.lesson);
    const remove = mount(host, transport, { tab, preview, site: this });
    this.leave = () => {
      line?.close();
      remove();
    };
    await this.figure.painted();
    for (const each of plain) each.remove();
  }

  startPython(folder) {
    const bar = element("progress", { value: 0, ariaLabel: "Loading Python" });
    const words = element("span", {}, "The figures will move once Python has loaded");
    const note = element("div", { className: "loading", role: "status" }, words, bar);
    document.body.append(note);
    if (location.protocol === "file:") return note.replaceChildren(NO_SERVER);
    const python = startPython(folder, (share) => {
      bar.value = share;
    });
    const finish = async () => {
      this.isReady = true;
      await this.figure.painted(({ isPreview }) => !isPreview);
      note.remove();
      // Only now, so that storing the whole site does not hold up its start.
      if (this.embedded === null)
        navigator.serviceWorker?.register(`${this.root}offline.js`).catch(() => {});
    };
    python.ready.then(finish, ({ message }) => note.replaceChildren(message));
    return python;
  }

  listen() {
    // These would lead elsewhere once the address has changed.
    for (const link of document.querySelectorAll("body > header a, link[rel=icon]"))
      link.setAttribute("href", link.href);
    document.querySelector("body > header").onclick = (event) => {
      const link = event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      if (location.protocol === "file:") return;
      event.preventDefault();
      const path = Object.keys(this.pages).find((each) => this.pages[each] === link.textContent);
      if ((path ?? "learn") !== this.path) this.go(path ?? "learn");
    };
    // Within a page, its own figure follows Back and Forward.
    window.addEventListener("popstate", (event) => {
      const isWithin = this.here().path === this.path && (history.state || location.hash);
      if (isWithin && this.isReady) return;
      event.stopImmediatePropagation();
      this.show();
    });
  }

  showOneFigure() {
    document.documentElement.dataset.embedded = "";
    const others = `.exhibit:not(:has([data-id="${CSS.escape(this.embedded)}"]))`;
    document.head.append(element("style", {}, `${others} { display: none; }`));
    const link = element("a", { className: "whole-site", target: "_blank" }, `${this.title} ↗`);
    link.onfocus = link.onpointerenter = () => {
      link.href = Object.assign(new URL(location.href), { search: "" });
    };
    link.onfocus();
    document.body.append(link);
  }
}

export async function start() {
  const site = new Site();
  site.listen();
  if (site.embedded !== null) site.showOneFigure();
  await site.show(await sceneIn(document));
  site.load();
}
