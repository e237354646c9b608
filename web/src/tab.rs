//! What belongs to one tab of the browser and outlasts a reload, in `sessionStorage`.

use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::Storage;
use whyasm_core::Permalink;

const NAME_KEY: &str = "whyasm.tab";

/// The name by which a tab knows its own drafts.
pub struct Tab {
    pub name: String,
    _listeners: [EventListener; 2],
}

impl Tab {
    /// A duplicate of a tab gets a copy of its storage. So the name is stored only between one page and the next.
    pub fn claim() -> Self {
        let name = take(NAME_KEY).unwrap_or_else(random_name);
        let kept = name.clone();
        let listeners = [
            EventListener::new(&window(), "pagehide", move |_| put(NAME_KEY, &kept)),
            EventListener::new(&window(), "pageshow", |_| _ = take(NAME_KEY)),
        ];
        Self { name, _listeners: listeners }
    }
}

pub fn random_name() -> String {
    format!("{:x}", js_sys::Math::random().to_bits())
}

/// Keeps what the reader has made of a lesson's step, as the note and the link of an address that shows it.
pub fn keep_attempt(lesson: &str, step: usize, attempt: Option<(Option<String>, Permalink)>) {
    let key = attempt_key(lesson, step);
    match attempt.and_then(|(note, link)| Some(format!("{}{}", note.unwrap_or_default(), link.encode().ok()?))) {
        Some(text) => put(&key, &text),
        None => _ = take(&key),
    }
}

pub fn attempt(lesson: &str, step: usize) -> Option<(String, Permalink)> {
    let text = storage()?.get_item(&attempt_key(lesson, step)).ok()??;
    Some((text.split('#').next()?.to_owned(), Permalink::decode(&text).ok()?))
}

fn attempt_key(lesson: &str, step: usize) -> String {
    format!("whyasm.lesson.{lesson}.{step}")
}

fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}

pub fn take(key: &str) -> Option<String> {
    let text = storage()?.get_item(key).ok()?;
    storage()?.remove_item(key).ok()?;
    text
}

/// Where that is forbidden, a reload makes a new tab of this one, which costs no text.
pub fn put(key: &str, text: &str) {
    storage().map(|storage| storage.set_item(key, text));
}
