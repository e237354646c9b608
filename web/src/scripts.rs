//! What `web/js` offers: the CodeMirror views, coloured code, and files. Lists cross over as JSON text.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(raw_module = "./scripts.js")]
extern "C" {
    pub type SourceEditor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, kind: &str, on_edit: &JsValue) -> SourceEditor;
    #[wasm_bindgen(method)]
    pub fn watch(this: &SourceEditor, on_choose: &JsValue, on_point: &JsValue);
    #[wasm_bindgen(method)]
    pub fn open(this: &SourceEditor, text: &str);
    #[wasm_bindgen(method)]
    pub fn underline(this: &SourceEditor, diagnostics: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &SourceEditor, chosen: &str, lit: &str);
    #[wasm_bindgen(method, js_name = revealMarks)]
    pub fn reveal_marks(this: &SourceEditor);
    #[wasm_bindgen(method, js_name = markIdle)]
    pub fn mark_idle(this: &SourceEditor, lines: &str);
    #[wasm_bindgen(method, js_name = revealLine)]
    pub fn reveal_line(this: &SourceEditor, line: usize);
    #[wasm_bindgen(method)]
    pub fn select(this: &SourceEditor, from: u32, to: u32);
    #[wasm_bindgen(method)]
    pub fn replace(this: &SourceEditor, text: &str, is_final: bool);
    #[wasm_bindgen(method, js_name = moveTo)]
    pub fn move_to(this: &SourceEditor, parent: &Element);
    #[wasm_bindgen(method)]
    pub fn describe(this: &SourceEditor, is_packets: bool, set_aside: &str);
    #[wasm_bindgen(js_name = typedSource)]
    pub fn typed_source() -> Option<String>;

    pub type AssemblyView;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        describe: &JsValue,
        cost: &JsValue,
        on_choose: &JsValue,
        on_point: &JsValue,
    ) -> AssemblyView;
    #[wasm_bindgen(method)]
    pub fn show(this: &AssemblyView, text: Option<String>, row: Option<usize>);
    #[wasm_bindgen(method, js_name = revealChoice)]
    pub fn reveal_choice(this: &AssemblyView);

    #[wasm_bindgen(js_name = paintCode)]
    pub fn paint_code(host: &Element, lines: &str, is_ir: bool);

    #[wasm_bindgen(js_name = buildTrees)]
    pub fn build_trees(host: &Element, trees: &str);

    #[wasm_bindgen(js_name = showCrash)]
    pub fn show_crash(words: &str);
    #[wasm_bindgen(js_name = hasCrashed)]
    pub fn has_crashed() -> bool;
    #[wasm_bindgen(js_name = bringIntoSight)]
    pub fn bring_into_sight(element: &Element);

    #[wasm_bindgen(js_name = watchFiles)]
    pub fn watch_files(max_bytes: usize, on_text: &JsValue);
    pub fn download(name: &str, text: &str);
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();

    #[wasm_bindgen(js_name = loadLater)]
    pub fn load_later();
    /// Calls what `web/js/later/index.js` exports by this name, once that has been loaded.
    #[wasm_bindgen(js_name = callLater)]
    pub fn call_later(name: &str, text: &str, host: Option<Element>);
    #[wasm_bindgen(js_name = watchProgram)]
    pub fn watch_program(on_report: &JsValue);
}

pub fn json_list(items: impl IntoIterator<Item = impl Serialize>) -> String {
    serde_json::to_string(&items.into_iter().collect::<Vec<_>>()).expect("the items are plain data")
}
