//! A list that comes from the worker in pages of JSON, each of which is read when it is first needed.

use std::cell::LazyCell;

use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use crate::protocol::PAGE;

type Page<T> = LazyCell<Vec<T>, Box<dyn FnOnce() -> Vec<T>>>;

pub struct Shelf<T>(Vec<Page<T>>);

impl<T: DeserializeOwned + Clone + 'static> Shelf<T> {
    pub fn unread(pages: Vec<JsValue>) -> Self {
        let read = |page: JsValue| {
            serde_json::from_str(&page.as_string().unwrap_or_default()).expect("the worker wrote the page")
        };
        Self(pages.into_iter().map(|page| Page::new(Box::new(move || read(page)))).collect())
    }

    #[cfg(test)]
    pub fn of(items: &[T]) -> Self {
        Self(items.chunks(PAGE).map(<[T]>::to_vec).map(|page| Page::new(Box::new(|| page))).collect())
    }

    pub fn get(&self, index: u32) -> &T {
        &self.0[index as usize / PAGE][index as usize % PAGE]
    }
}
