//! What the page works out from reports: comparisons, differences, remedies, and texts for other tools.

mod compare;
pub mod diff;
pub mod export;
mod remedies;

pub use compare::{Column, Comparison, Parting, compare};
pub use remedies::{Remedy, remedies};
