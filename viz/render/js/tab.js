const BACKUP = "raolab-backup-";

function secret() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** What a browser tab keeps, so that any server can give it its work back. */
export class Tab {
  /** `site` tells apart the published sites of one host. */
  constructor(path, site = "") {
    Object.assign(this, { path, view: "", site, backup: BACKUP + site });
    // A duplicated tab gets a copy of this storage while the first still shows its page.
    const { raolabTab, raolabLeft } = sessionStorage;
    this.copies = raolabLeft ? "" : (raolabTab ?? "");
    this.name = raolabLeft ? raolabTab : secret();
    this.document = secret();
    sessionStorage.raolabTab = this.name;
    delete sessionStorage.raolabLeft;
    addEventListener("pagehide", () => {
      sessionStorage.raolabLeft = JSON.stringify(history.state);
    });
    // Chromium drops the state if the address changes during a reload. The tab would then take
    // its own earlier address for a link, and open that in the place of the user's work.
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    if (isReload && raolabLeft?.startsWith("{")) history.replaceState(JSON.parse(raolabLeft), "");
    // A page that the browser froze for Back has missed whatever was done since.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  get unsentKey() {
    return `raolab-unsent-${this.site}${this.path}`;
  }

  /** The same tab, for another page that its document goes on to show, at some view. */
  turnedTo(path, view) {
    return Object.assign(Object.create(this), { path, view, document: secret() });
  }

  /** The first thing said on each connection. */
  hello() {
    const kept = Object.entries(sessionStorage).filter(([key]) => key.startsWith(this.backup));
    return {
      tab: this.name,
      copies: this.copies,
      document: this.document,
      view: this.view,
      address: location.hash.slice(1),
      // An address that this tab wrote itself is no link to open. It only names a view.
      place: history.state?.place ?? null,
      backups: Object.fromEntries(kept.map(([key, text]) => [key.slice(this.backup.length), text])),
    };
  }

  /** The events that an earlier visit to this page could not send. A link overrules them. */
  takeUnsent() {
    const events = JSON.parse(sessionStorage.getItem(this.unsentKey) ?? "[]");
    sessionStorage.removeItem(this.unsentKey);
    return location.hash && !history.state ? [] : events;
  }

  keepUnsent(events) {
    const edits = events.filter(({ action }) => !["upload", "look", "hover"].includes(action));
    sessionStorage.setItem(this.unsentKey, JSON.stringify(edits));
  }

  keep(backups) {
    for (const [path, text] of Object.entries(backups)) {
      // If the storage is full, no backup is better than an old one.
      sessionStorage.removeItem(this.backup + path);
      try {
        sessionStorage.setItem(this.backup + path, text);
      } catch {}
    }
  }
}
