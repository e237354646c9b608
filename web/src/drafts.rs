//! The reader's own work, in `localStorage`.
//!
//! Editing an example or a link starts a draft of its own, so that opening one never overwrites anything.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use web_sys::Storage;
use whyasm_core::Request;

const INDEX_KEY: &str = "whyasm.drafts";
const KEY_PREFIX: &str = "whyasm.draft.";
const MAX_DRAFTS: usize = 20;
const MAX_TITLE_CHARS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    /// The key under which its request is stored.
    pub key: String,
    pub title: String,
}

/// The one edited last comes first.
pub fn list() -> Vec<Draft> {
    read(INDEX_KEY).unwrap_or_default()
}

pub fn load(key: &str) -> Option<Request> {
    read(key)
}

pub fn is_key(text: &str) -> bool {
    text.starts_with(KEY_PREFIX)
}

/// Stores `after` over the draft that held `before`, and gives its key; nothing if storage is full or forbidden.
pub fn save(key: Option<&str>, before: &Request, after: &Request) -> Option<String> {
    // If another tab has written to the draft meanwhile, both versions are kept.
    let key = key.filter(|key| load(key).as_ref() == Some(before)).map_or_else(fresh_key, str::to_owned);
    write(&key, after)?;
    let mut drafts = list();
    drafts.retain(|draft| draft.key != key);
    drafts.insert(0, Draft { key: key.clone(), title: title(&after.source) });
    for oldest in drafts.split_off(drafts.len().min(MAX_DRAFTS)) {
        storage()?.remove_item(&oldest.key).ok()?;
    }
    write(INDEX_KEY, &drafts)?;
    Some(key)
}

fn fresh_key() -> String {
    format!("{KEY_PREFIX}{:x}", js_sys::Math::random().to_bits())
}

/// The first function's name, or else the first line.
fn title(source: &str) -> String {
    let mut lines = source.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut definitions = lines.clone().filter(|line| line.starts_with("define"));
    let name = definitions.find_map(|line| line[line.find('@')?..].split('(').next());
    name.or_else(|| lines.next()).unwrap_or("Empty").chars().take(MAX_TITLE_CHARS).collect()
}

fn storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}

fn read<T: DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_str(&storage()?.get_item(key).ok()??).ok()
}

fn write(key: &str, value: &impl Serialize) -> Option<()> {
    storage()?.set_item(key, &serde_json::to_string(value).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::title;

    #[test]
    fn a_draft_is_named_after_its_first_function_or_line() {
        assert_eq!(title("@g = global i8 0\ndefine i8 @first(i8 %x) {\ndefine i8 @second() {"), "@first");
        assert_eq!(title("\n  ; to do\ndefine"), "; to do");
        assert_eq!(title(" \n"), "Empty");
    }
}
