// Clang's package fetches its files from beside itself. Here it gets them from the page, which has downloaded them.

/** By name, and still packed. @type {Map<string, Blob>} */
export const files = new Map();

self.fetch = async (address) => {
  const packed = files.get(`${address}`.replace(/.*\//, ""));
  return new Response(packed?.stream().pipeThrough(new DecompressionStream("gzip")), { headers: { "content-type": "application/wasm" } });
};
