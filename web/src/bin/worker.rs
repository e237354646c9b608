//! The engine, in a Web Worker that the page can kill.

use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};
use whyasm_web::protocol::{Catalogue, FromWorker};

fn main() {
    // A panic reaches the page as a bare trap, so its words are sent first.
    std::panic::set_hook(Box::new(|panic| post(&FromWorker::Panic(panic.to_string()))));
    EventListener::new(&scope(), "message", |event| {
        let json = event.unchecked_ref::<MessageEvent>().data().as_string().expect("the page posts text");
        let request = serde_json::from_str(&json).expect("the page posts a request");
        post(&FromWorker::Report(whyasm_core::compile(&request)));
    })
    .forget();
    post(&FromWorker::Ready(Catalogue { presets: whyasm_core::presets(), examples: whyasm_core::examples() }));
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &FromWorker) {
    let json = serde_json::to_string(message).expect("a message is plain data");
    scope().post_message(&json.into()).expect("text can always be posted");
}
