// The site's service worker. The builder puts the list `self.FILES` in front of this.

const { scope } = self.registration;
const CACHE = `raolab ${scope}`;
const addresses = new Set(self.FILES.map((name) => new URL(name, scope).href));

/** The name of such a file changes with its content. */
const isFixed = (address) =>
  address.startsWith(`${scope}static/`) && !address.endsWith("/edition.pickle");

async function store() {
  const cache = await caches.open(CACHE);
  const keep = async (address) => {
    if (isFixed(address) && (await cache.match(address))) return;
    await cache.add(new Request(address, { cache: isFixed(address) ? "default" : "no-cache" }));
  };
  const waiting = [...addresses];
  const work = async () => {
    while (waiting.length) await keep(waiting.pop());
  };
  await Promise.all([work(), work(), work()]);
  await self.skipWaiting();
}

async function tidy() {
  const cache = await caches.open(CACHE);
  for (const { url } of await cache.keys()) if (!addresses.has(url)) await cache.delete(url);
  await self.clients.claim();
}

/** Pages and the course come from the network while there is one, so that they are never stale. */
async function answer(request, address, isFolder) {
  const stored = await caches.match(address, { cacheName: CACHE, ignoreVary: true });
  // The machine code that a browser has made belongs to the copy in its ordinary cache.
  if (stored && address.endsWith(".wasm")) return fetch(request).catch(() => stored);
  if (stored && isFixed(address)) return stored;
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch (error) {
    if (!stored) throw error;
    if (isFolder) return Response.redirect(address);
    // A host may have redirected this request, and a page must not be answered with that.
    return new Response(stored.body, stored);
  }
}

self.addEventListener("install", (event) => event.waitUntil(store()));
self.addEventListener("activate", (event) => event.waitUntil(tidy()));
self.addEventListener("fetch", (event) => {
  const [asked] = event.request.url.split(/[?#]/);
  const names = [asked, `${asked}index.html`, `${asked}/index.html`];
  const address = names.find((name) => addresses.has(name));
  if (address) event.respondWith(answer(event.request, address, address === names[2]));
});
