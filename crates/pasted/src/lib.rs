//! Finds the code in text as people paste it: from a bug tracker, a mail, a review or a terminal. It knows no target:
//! its caller says how assembly looks.

pub mod assembly;
mod characters;
mod cleaned;
mod completion;
mod demangled;
mod foreign;
mod language;
mod likeness;
mod lines;
mod prompts;
mod prose;
mod rewritten;
mod wrappers;

pub use cleaned::{Cleaned, clean};
pub use foreign::{PROGRAM, advice};
pub use language::{Language, Languages};
pub use lines::{Line, split};
pub use rewritten::Rewritten;
