//! Tells the language of a text.

mod language;

pub use language::Language;
