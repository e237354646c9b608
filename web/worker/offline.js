// The service worker. The network comes first, so a visit always gets the newest release; without one, the page comes
// from a complete copy of a single release.

/* global RELEASE */
/** @type {{ id: string, files: string[] }} */
// @ts-expect-error: web/seal.js defines it, above this text.
const release = RELEASE;
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
/** Other copies of the page may live in other folders of the site. */
const prefix = `whyasm ${worker.registration.scope} `;
const cacheName = prefix + release.id;

async function keepRelease() {
  const cache = await caches.open(cacheName);
  await cache.addAll(release.files.map((name) => new Request(name, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function dropOtherReleases() {
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(others.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function respond(request) {
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch {
    const kept = await caches.match(request.mode === "navigate" ? "index.html" : request, { cacheName, ignoreVary: true });
    return kept ?? Response.error();
  }
}

worker.addEventListener("install", (event) => event.waitUntil(keepRelease()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOtherReleases()));
worker.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
