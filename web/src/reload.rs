//! Hands the address from a page to the one that reloads it.
//!
//! A reload takes the address as it was when the reload began, which lags behind the page. If the page changes it
//! after that, Chromium also drops the note.

use std::hash::{DefaultHasher, Hash, Hasher};

use gloo::utils::window;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::{NavigationType, PerformanceNavigationTiming};

use crate::{address, tab};

const KEY: &str = "whyasm.reload";

#[derive(Default, Serialize, Deserialize)]
pub struct Handover {
    /// Hashes of the fragments that the page has had. A reload of any other is of a page that never started.
    had: Vec<u64>,
    note: Option<String>,
    fragment: String,
}

impl Handover {
    /// Brings the address up to date, if this page is the reload of one that left it.
    pub fn receive() -> Self {
        let own = Self { had: vec![hash_of_address()], ..Self::default() };
        let left = take().and_then(|json| serde_json::from_str::<Self>(&json).ok());
        if let Some(left) = left.filter(|left| is_reload() && left.had.contains(&hash_of_address())) {
            address::write(left.note.as_deref(), &left.fragment);
        }
        own
    }

    /// For a page that was left and has come back alive.
    pub fn withdraw() {
        take();
    }

    /// Must come before each change of the address.
    pub fn mark_address(&mut self) {
        self.had.push(hash_of_address());
    }

    /// Leaves what the address should be.
    pub fn leave(&mut self, note: Option<String>, fragment: String) {
        self.mark_address();
        (self.note, self.fragment) = (note, fragment);
        // The frames of a page share one storage.
        if !address::is_embedded() {
            tab::put(KEY, &serde_json::to_string(self).expect("it is plain data"));
        }
    }
}

fn take() -> Option<String> {
    if address::is_embedded() { None } else { tab::take(KEY) }
}

fn hash_of_address() -> u64 {
    let mut hasher = DefaultHasher::new();
    address::fragment().hash(&mut hasher);
    hasher.finish()
}

fn is_reload() -> bool {
    let entry = window().performance().map(|performance| performance.get_entries_by_type("navigation").get(0));
    let navigation = entry.and_then(|entry| entry.dyn_into::<PerformanceNavigationTiming>().ok());
    navigation.is_some_and(|navigation| navigation.type_() == NavigationType::Reload)
}
