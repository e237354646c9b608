//! The engine that the page starts on. It lowers and explains for the first family, and links nothing else.

use wasm_bindgen::prelude::wasm_bindgen;
use whyasm_web::work;

fn main() {
    work::report_panics();
}

/// A worker's first message.
#[wasm_bindgen]
pub fn greeting() -> Vec<String> {
    work::first_greeting()
}

#[wasm_bindgen]
pub fn carry_out(job: &str) -> Vec<String> {
    work::carry_out_or_decline(job)
}
