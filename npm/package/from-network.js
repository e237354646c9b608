export default new URL("engine_bg.wasm", import.meta.url);
