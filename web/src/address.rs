//! The permalink in the address bar, and on the clipboard.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use whyasm_core::{Permalink, PermalinkError};

const EMBED: &str = "?embed";

pub fn read() -> Result<Permalink, PermalinkError> {
    Permalink::decode(&fragment())
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// Whether the page is shown within another.
pub fn is_embedded() -> bool {
    window().location().search().is_ok_and(|query| query.split(['?', '&', '=']).any(|word| word == &EMBED[1..]))
}

/// The whole page's address, with this fragment.
pub fn link(fragment: &str) -> String {
    let current = window().location().href().unwrap_or_default();
    format!("{}{fragment}", current.split(['?', '#']).next().unwrap_or_default())
}

/// The markup that shows a link within another page.
pub fn frame(fragment: &str) -> String {
    let address = link(&format!("{EMBED}{fragment}")).replace('&', "&amp;").replace('"', "&quot;");
    format!(r#"<iframe title="whyasm" width="100%" height="520" src="{address}"></iframe>"#)
}

/// Puts the fragment into the address, and the note on it, without a step in the history.
pub fn write(note: Option<&str>, fragment: &str) {
    let address = link(&format!("{}{fragment}", window().location().search().unwrap_or_default()));
    // A browser may refuse, as it does in a sandboxed frame. Links are good all the same.
    history().replace_state_with_url(&note.map_or(JsValue::NULL, JsValue::from), "", Some(&address)).ok();
}

/// What the page noted about this address. One that came from elsewhere has no note.
pub fn note() -> Option<String> {
    history().state().ok()?.as_string()
}

pub fn set_note(text: Option<&str>) {
    history().replace_state(&text.map_or(JsValue::NULL, JsValue::from), "").ok();
}

/// Says whether it worked: a page served over plain HTTP has no clipboard.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}
