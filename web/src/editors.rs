//! The two CodeMirror views of `web/js`. Lists cross over as JSON text.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(raw_module = "./editors.js")]
extern "C" {
    pub type SourceEditor;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_edit: &JsValue) -> SourceEditor;
    #[wasm_bindgen(method)]
    pub fn open(this: &SourceEditor, text: &str);
    #[wasm_bindgen(method)]
    pub fn underline(this: &SourceEditor, diagnostics: &str);
    #[wasm_bindgen(method)]
    pub fn mark(this: &SourceEditor, ranges: &str);
    #[wasm_bindgen(method, js_name = revealMarks)]
    pub fn reveal_marks(this: &SourceEditor);
    #[wasm_bindgen(method)]
    pub fn select(this: &SourceEditor, from: u32, to: u32);

    pub type AssemblyView;
    #[wasm_bindgen(constructor)]
    pub fn new(parent: &Element, on_choose: &JsValue) -> AssemblyView;
    #[wasm_bindgen(method)]
    pub fn show(this: &AssemblyView, text: &str, labels: &str);
    #[wasm_bindgen(method)]
    pub fn choose(this: &AssemblyView, row: Option<usize>);
    #[wasm_bindgen(method, js_name = revealChoice)]
    pub fn reveal_choice(this: &AssemblyView);
}

pub fn json_list(items: impl IntoIterator<Item = impl Serialize>) -> String {
    serde_json::to_string(&items.into_iter().collect::<Vec<_>>()).expect("the items are plain data")
}
