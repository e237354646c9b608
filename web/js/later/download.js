// Fetches clang's files once, and keeps them in the browser for every later visit and release that has the same.
/* global CLANG_FILES */

/** @typedef {{ share: number, isStalled: boolean, secondsLeft: number | undefined }} Headway */

const [FILES, STORE] = [CLANG_FILES, `whyasm-clang ${new URL(".", location.href)}`];
const BYTES = FILES.reduce((sum, file) => sum + file.bytes, 0);
const STALLED_MS = 10_000;
/** A download that has taken this long says how much longer it will. */
const SLOW_MS = 15_000;

export const IS_OFFERED = FILES.length > 0;
export const SIZE = `${Math.round(BYTES / 1e6)} MB`;
export const SCRIPT = FILES[0]?.address;

/** What has come of each file so far, by its name. A retry goes on from there. @type {Map<string, Blob>} */
const held = new Map();
const isWhole = (/** @type {(typeof FILES)[0]} */ { name, bytes }) => held.get(name)?.size === bytes;

/** Over plain HTTP, and in some private windows, there is none. Clang then lasts for as long as the page. */
const store = async () => globalThis.caches?.open(STORE).catch(() => undefined);

/** The files by their names, if all are here or in the store. */
export async function filesAtHand() {
  for (const file of FILES.filter((it) => !isWhole(it))) {
    const kept = await globalThis.caches?.match(file.address, { cacheName: STORE }).then((it) => it?.blob(), () => undefined);
    if (kept) held.set(file.name, kept);
  }
  return IS_OFFERED && FILES.every(isWhole) ? Object.fromEntries(held) : undefined;
}

/** For files that turn out to be damaged. */
export async function discard() {
  held.clear();
  await globalThis.caches?.delete(STORE).catch(() => false);
}

/**
 * @param {(typeof FILES)[0]} file
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} onBytes
 */
async function fetchRest({ name, address, bytes }, signal, onBytes) {
  const start = held.get(name) ?? new Blob();
  const response = await fetch(address, { signal, headers: start.size ? { range: `bytes=${start.size}-` } : {} });
  if (!response.ok || !response.body) throw new Error(`the host answers ${response.status}`);
  /** @type {BlobPart[]} */
  const parts = response.status === 206 ? [start] : [];
  if (parts.length === 0) onBytes(-start.size);
  try {
    await response.body.pipeTo(new WritableStream({ write: (part) => void (parts.push(part), onBytes(part.length)) }), { signal });
  } finally {
    held.set(name, new Blob(parts));
  }
  if (held.get(name)?.size !== bytes) {
    held.delete(name);
    throw new Error("what the host has sent is not clang");
  }
}

/**
 * Fails with the reason.
 * @param {AbortSignal} signal
 * @param {(headway: Headway) => void} onHeadway
 */
export async function download(signal, onHeadway) {
  await filesAtHand();
  const [before, began] = [[...held.values()].reduce((sum, blob) => sum + blob.size, 0), Date.now()];
  let [done, lastHeard] = [before, began];
  const tell = () => {
    const [now, left] = [Date.now(), (BYTES - done) / Math.max(done - before, 1)];
    const secondsLeft = now - began > SLOW_MS && done > before ? (left * (now - began)) / 1000 : undefined;
    onHeadway({ share: Math.min(done / BYTES, 1), isStalled: now - lastHeard > STALLED_MS, secondsLeft });
  };
  const ticker = setInterval(tell, 250);
  try {
    tell();
    for (const file of FILES.filter((it) => !isWhole(it))) await fetchRest(file, signal, (bytes) => ([done, lastHeard] = [done + bytes, Date.now()]));
  } finally {
    clearInterval(ticker);
  }
}

/** Says whether the browser has taken them. Those of another version go. */
export async function keep() {
  try {
    const cache = await store();
    if (!cache) return false;
    const stale = (await cache.keys()).filter(({ url }) => !FILES.some(({ address }) => url.endsWith(address)));
    await Promise.all(stale.map((request) => cache.delete(request)));
    for (const { name, address } of FILES) {
      const headers = { "content-type": address === SCRIPT ? "text/javascript" : "application/octet-stream" };
      if (!(await cache.match(address))) await cache.put(address, new Response(held.get(name), { headers }));
    }
    return true;
  } catch {
    return false;
  }
}
