//! whyasm's page. It knows no target and no rule by name: it draws what the report holds.

mod address;
mod answer;
mod app;
mod change;
mod checks;
mod clip;
mod crash;
mod document;
mod drafts;
mod engine;
mod focus;
mod helper;
mod indent;
mod listing;
mod page;
mod places;
mod pointing;
pub mod protocol;
mod ranking;
mod reload;
mod scripts;
mod shelf;
#[cfg(test)]
mod sketch;
mod switches;
mod tab;
mod view;
pub mod work;

pub use crash::report_panic;
pub use page::Page;
