//! The instruction tables of every family: one reader and one schema, which `docs/tables.md` describes.
//!
//! A family's build script turns its tables into static rows and a constant for each instruction, so nothing is read
//! or looked up by name while the compiler runs.

mod generate;
pub mod meaning;
mod schema;
mod sheet;

pub use generate::{constant, generate, list, optional, variant};
pub use schema::{Entry, Row, Schema};
pub use sheet::{Line, Sheet};

/// Gives each of a family's traits a bit. The tables write them in small letters, with hyphens.
#[macro_export]
macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum TraitBit { $($name),* }
        $($(#[$doc])* pub const $name: u32 = 1 << TraitBit::$name as u32;)*
    };
}
