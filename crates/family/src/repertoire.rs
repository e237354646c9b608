//! A family's instructions as people name them, and what makes them where no rule's text shows that.

use crate::{Family, Flags};
use whyasm_ir::Function;
use whyasm_rules::Op;

/// One way to understand a mnemonic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mnemonic {
    /// What all its spellings have in common: `cmov` for `cmovlq`.
    pub stem: &'static str,
    /// What this spelling says besides, such as a condition or a size.
    pub details: Vec<String>,
    /// The rows of the table that it may be.
    pub rows: Vec<Op>,
    pub description: String,
}

/// What makes instructions in Rust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Maker {
    /// The function of this name, for any rule that calls it.
    Function(&'static str),
    /// An operation that rules build, and that a later pass turns into them.
    Operation(Op),
    /// The pass rule with this ID.
    Rule(&'static str),
    /// The pass rule with this ID, for a call of an intrinsic. That has its name, if the family keeps it.
    Intrinsic(&'static str, Option<String>),
}

/// What is known of its instructions beside their rows.
pub trait Repertoire: Family {
    /// Where its rows are written, from the root of the repository.
    fn table(&self) -> &'static str;
    /// The instructions that a word or a line of assembly may name. The text is in lower case.
    fn mnemonics(&self, text: &str) -> Vec<Mnemonic>;
    /// What the function's processor would need for any form of it. The flags are settled.
    fn lacked(&self, mnemonic: &Mnemonic, flags: &Flags, function: &Function) -> Option<&'static str>;
    /// Each with the rows that it may make.
    fn makers(&self) -> Vec<(Maker, Vec<Op>)>;
}
