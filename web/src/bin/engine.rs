//! The whole engine in wasm, for the page's workers and for the npm package. JSON text goes in and comes out.

use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use whyasm_web::work::{self, json};

fn main() {
    work::report_panics();
}

/// A worker's first message.
#[wasm_bindgen]
pub fn greeting() -> Vec<String> {
    work::greeting()
}

/// `post` takes each message that goes before the reply.
#[wasm_bindgen]
pub fn carry_out(job: &str, post: &js_sys::Function) -> Vec<String> {
    work::carry_out(job, &|message| _ = post.call1(&JsValue::NULL, &message.into()))
}

/// For the page's scripts, which have a worker of their own.
#[wasm_bindgen]
pub fn run_errand(errand: &str) -> String {
    work::errands::run(errand)
}

#[wasm_bindgen]
pub fn compile(request: &str) -> Result<String, String> {
    Ok(json(&whyasm_core::compile(&read(request)?)))
}

#[wasm_bindgen]
pub fn check(request: &str, assembly: Option<String>) -> Result<String, String> {
    Ok(json(&whyasm_core::check(&read(request)?, assembly.as_deref())))
}

#[wasm_bindgen]
pub fn estimate(request: &str, assembly: Option<String>, model: Option<String>) -> Result<String, String> {
    Ok(json(&whyasm_core::estimate(&read(request)?, assembly.as_deref(), model.as_deref())))
}

#[wasm_bindgen]
pub fn rules() -> String {
    json(&whyasm_core::rules())
}

#[wasm_bindgen]
pub fn presets() -> String {
    json(&whyasm_core::presets())
}

fn read(request: &str) -> Result<whyasm_core::Request, String> {
    serde_json::from_str(request).map_err(|error| format!("this is no request: {error}"))
}
