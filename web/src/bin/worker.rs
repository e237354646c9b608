//! The engine, in a Web Worker that the page can kill.

use gloo::events::EventListener;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use whyasm_web::protocol::FromWorker;
use whyasm_web::work::{carry_out, catalogue, json};

fn main() {
    // A panic reaches the page as a bare trap, so its words are sent first.
    std::panic::set_hook(Box::new(|panic| post(vec![json(&FromWorker::Panic(panic.to_string()))])));
    EventListener::new(&scope(), "message", |event| {
        let job = event.unchecked_ref::<MessageEvent>().data().as_string().expect("the page posts text");
        post(carry_out(serde_json::from_str(&job).expect("the page posts a job")));
    })
    .forget();
    post(vec![json(&FromWorker::Ready(catalogue()))]);
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(texts: Vec<String>) {
    let texts: js_sys::Array = texts.into_iter().map(JsValue::from).collect();
    scope().post_message(&texts).expect("text can always be posted");
}
