//! The attributes of a function, a call or a variable.

use crate::Span;
use std::sync::Arc;

/// `nounwind`, `memory(read)` or `"target-cpu"="x86-64"`, without quotes or brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: String,
    pub value: String,
    pub span: Span,
}

/// With groups resolved. All that name just one group share its list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub Arc<[Attribute]>);

impl Attributes {
    /// As in LLVM, the last of a name counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|attribute| attribute.name == name).map(|attribute| attribute.value.as_str())
    }
}
