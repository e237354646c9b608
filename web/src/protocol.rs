//! What passes between the page and its worker, as JSON text. The page posts only requests.

use serde::{Deserialize, Serialize};
use whyasm_core::{Example, Preset, Report};

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    /// Sent once. A request posted before this would be lost.
    Ready(Catalogue),
    Report(Report),
    Panic(String),
}

/// What the engine offers.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalogue {
    pub presets: Vec<Preset>,
    pub examples: Vec<Example>,
}
