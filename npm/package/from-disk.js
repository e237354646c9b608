import { readFileSync } from "node:fs";

export default readFileSync(new URL("engine_bg.wasm", import.meta.url));
