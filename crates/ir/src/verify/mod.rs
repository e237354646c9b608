//! The rules that let the back end index without checks. The parser applies `typing` to each operation
//! as it reads it, `flow` to each body, and `aliases` to the whole module.

pub mod aliases;
pub mod dominators;
pub mod flow;
pub mod typing;

use crate::Name;

/// A value or block as a message shows it.
pub fn display_name(name: Name, text: &str) -> String {
    match name {
        Name::Number(number) => format!("`%{number}`"),
        Name::Written(span) => format!("`%{}`", span.text(text)),
        Name::None => "this instruction".to_owned(),
    }
}
