//! whyasm's page. It knows no target and no rule by name: it draws what the report holds.

mod address;
mod answer;
mod app;
mod document;
mod drafts;
mod editors;
mod engine;
mod focus;
mod indent;
mod listing;
mod places;
pub mod protocol;
mod ranking;
#[cfg(test)]
mod sketch;
mod view;

pub use app::App;
