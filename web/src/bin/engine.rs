//! The engine in wasm, for the page's workers and for the npm package. JSON text goes in and comes out.

use wasm_bindgen::prelude::wasm_bindgen;
use whyasm_web::protocol::FromWorker;
use whyasm_web::work::{self, json};

fn main() {
    // Left alone, a panic would reach JavaScript as a bare trap.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// A worker's first message.
#[wasm_bindgen]
pub fn greeting() -> Vec<String> {
    vec![json(&FromWorker::Ready(work::catalogue()))]
}

#[wasm_bindgen]
pub fn carry_out(job: &str) -> Vec<String> {
    work::carry_out(serde_json::from_str(job).expect("the page posts a job"))
}

/// The job that the first part of the engine must be able to do.
#[wasm_bindgen]
pub fn opening_job() -> String {
    json(&work::opening_job())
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
