import wasm from "#wasm";

import start, * as engine from "./bindings.mjs";

await start({ module_or_path: wasm });

/** @type {typeof import("whyasm").compile} */
export const compile = (request) => JSON.parse(engine.compile(JSON.stringify(request)));

/** @type {typeof import("whyasm").check} */
export const check = (request, assembly) => JSON.parse(engine.check(JSON.stringify(request), assembly));

/** @type {typeof import("whyasm").estimate} */
export const estimate = (request, assembly, model) => JSON.parse(engine.estimate(JSON.stringify(request), assembly, model));

/** @type {typeof import("whyasm").rules} */
export const rules = () => JSON.parse(engine.rules());

/** @type {typeof import("whyasm").presets} */
export const presets = () => JSON.parse(engine.presets());
