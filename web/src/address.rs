//! The permalink in the address bar, and on the clipboard.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use whyasm_core::{Permalink, PermalinkError};

pub fn read() -> Result<Permalink, PermalinkError> {
    Permalink::decode(&window().location().hash().unwrap_or_default())
}

/// Puts the fragment into the address, without a step in the history, and gives the whole address.
pub fn write(fragment: &str) -> String {
    let current = window().location().href().unwrap_or_default();
    let address = format!("{}{fragment}", current.split('#').next().unwrap_or_default());
    if address != current {
        // A browser may refuse, as it does in a sandboxed frame. The link is good all the same.
        history().replace_state_with_url(&JsValue::NULL, "", Some(&address)).ok();
    }
    address
}

/// Says whether it worked: a page served over plain HTTP has no clipboard.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}
