//! What the page works out from reports: comparisons, differences, changes of cost, remedies, and texts for other tools.

mod compare;
pub mod cost;
pub mod diff;
pub mod export;
mod remedies;

pub use compare::{Column, Comparison, Parting, compare};
pub use remedies::{Remedy, against_calls, remedies};
