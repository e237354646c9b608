// The service worker. It keeps a complete copy of one release. A visit asks the network only for the page, which names
// its release; the other files then come from the copy of that release, or else from the network.

/* global RELEASE */
/** @type {{ id: string, digests: Record<string, string> }} */
// @ts-expect-error: web/seal.js defines it, above this text.
const release = RELEASE;
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
/** Other copies of the page may live in other folders of the site. */
const PREFIX = `whyasm ${scope} `;
/** The release of each open page, by its client's ID. It is stored, as the browser stops an idle service worker. */
const VISITS = `${PREFIX}visits`;
const PAGE = "index.html";
const PATIENCE_MS = 4000;

/** @param {Response} page */
const releaseOf = async (page) => /<meta name="release" content="([^"]+)"/.exec(await page.clone().text())?.[1] ?? "unknown";

/**
 * @param {string} id a release's
 * @param {RequestInfo} file
 */
const kept = (id, file) => caches.match(file, { cacheName: PREFIX + id, ignoreVary: true });

/** @param {string} client */
const visitOf = async (client) => (await caches.match(`visit?${client}`, { cacheName: VISITS }))?.text();

/**
 * @param {string} client
 * @param {string} id a release's
 */
const noteVisit = async (client, id) => (await caches.open(VISITS)).put(`visit?${client}`, new Response(id));

/** Forgets the visits that have ended, and gives the releases of the others. */
async function releasesInUse() {
  const visits = await caches.open(VISITS);
  const ids = (await visits.keys()).map(async (key) => {
    const client = new URL(key.url).search.slice(1);
    return (await worker.clients.get(client)) ? visitOf(client) : void (await visits.delete(key));
  });
  return Promise.all(ids);
}

/**
 * Fails if the host has another release's file, as it may while one is being uploaded.
 * @param {string} name
 */
async function download(name) {
  // A host may add to the page as it sends it, so that is known by the release that it names.
  const response = await fetch(name, { cache: "no-cache", integrity: release.digests[name] });
  if (!response.ok || (name === PAGE && (await releaseOf(response)) !== release.id)) throw new Error(`${name} is not this release's`);
  // A response that remembers a redirect cannot answer a navigation.
  return new Response(await response.blob(), { headers: response.headers });
}

async function keepRelease() {
  const names = [PAGE, ...Object.keys(release.digests)];
  const files = await Promise.all(names.map(download));
  const cache = await caches.open(PREFIX + release.id);
  await Promise.all(names.map((name, index) => cache.put(name, files[index])));
  await worker.skipWaiting();
}

async function takeOver() {
  // The page that registered this worker came straight from the network.
  for (const { id } of await worker.clients.matchAll({ includeUncontrolled: true })) {
    if (!(await visitOf(id))) await noteVisit(id, release.id);
  }
  const needed = [VISITS, ...[release.id, ...(await releasesInUse())].map((id) => PREFIX + id)];
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && !needed.includes(name));
  await Promise.all(others.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The host's page, whole and in time, or nothing.
 * @param {Request} request
 */
async function fromHost(request) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
  try {
    const page = await fetch(request, { cache: "no-cache", signal: stop.signal });
    await page.clone().blob();
    return page.status < 500 ? page : undefined;
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** @param {FetchEvent} event */
async function startVisit(event) {
  // Before this visit is noted: its client does not exist yet, so it might seem to have ended.
  event.waitUntil(releasesInUse());
  const page = (await fromHost(event.request)) ?? (await kept(release.id, PAGE)) ?? (await fetch(event.request));
  await noteVisit(event.resultingClientId, await releaseOf(page));
  return page;
}

/** @param {FetchEvent} event */
async function fileOfVisit({ clientId, request }) {
  const id = request.url.startsWith(`${scope}clang/`) ? undefined : await visitOf(clientId);
  // The engine's workers have no visit. They ask only for files that are named after their content, as clang's are, so any
  // copy will do.
  const file = id ? await kept(id, request) : ((await kept(release.id, request)) ?? (await caches.match(request, { ignoreVary: true })));
  return file ?? fetch(request, { cache: "no-cache" });
}

worker.addEventListener("install", (event) => event.waitUntil(keepRelease()));
worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));
worker.addEventListener("fetch", (event) => {
  const { mode, url } = event.request;
  const isPage = [scope, scope + PAGE].includes(url.replace(/[?#].*/, ""));
  // The page keeps clang's files itself, and needs help only to start its script from there.
  if (mode === "navigate" ? !isPage : url.startsWith(`${scope}clang/`) && !url.endsWith(".js")) return;
  const response = mode === "navigate" ? startVisit(event) : fileOfVisit(event);
  // Storage that is full or broken must not take the network away.
  event.respondWith(response.catch(() => fetch(event.request)));
});
