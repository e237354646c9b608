// Starts the engine. Trunk's own loader would leave the page waiting for ever if the wasm could not be fetched.
importScripts("./worker.js");

/* global wasm_bindgen */
// @ts-expect-error: worker.js, which the build generates, defines it.
wasm_bindgen({ module_or_path: "./worker_bg.wasm" }).catch(reportError);
