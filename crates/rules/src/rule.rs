//! A loaded rule.

use crate::expression::Expr;
use crate::pattern::Pattern;
use crate::sieve::Sieve;
use crate::template::Template;
use crate::{Kind, Op};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId(pub u32);

/// A row of the pipeline in which decisions are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Build,
    Combine,
    Legalise,
    Select,
    Refine,
    Schedule,
    Allocate,
    Frame,
    Finish,
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["build", "combine", "legalise", "select", "refine", "schedule", "allocate", "frame", "finish"][self as usize]
    }
}

/// When a written rule is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// On every new node, in every stage. These rules only ever make code smaller.
    Simplify,
    /// Once, before types are legalised: idioms that later stages may take apart again.
    Combine,
    /// On every new node from legalising on, before its types are looked at.
    Legalise,
    /// On an operation whose integers are of a width that the target lacks.
    Promote,
    /// On an operation whose integers are wider than the target's registers.
    Halve,
    /// On every new node of legal types, once the target has studied the legalised function.
    Lower,
    /// When no other rule can legalise or select an operation.
    Expand,
    Select,
    /// On an instruction, once its operands are selected too.
    Refine,
}

impl Group {
    pub(crate) const ALL: [(Group, &'static str, Stage); 9] = [
        (Group::Simplify, "simplify", Stage::Combine),
        (Group::Combine, "combine", Stage::Combine),
        (Group::Legalise, "legalise", Stage::Legalise),
        (Group::Promote, "promote", Stage::Legalise),
        (Group::Halve, "halve", Stage::Legalise),
        (Group::Lower, "lower", Stage::Legalise),
        (Group::Expand, "expand", Stage::Legalise),
        (Group::Select, "select", Stage::Select),
        (Group::Refine, "refine", Stage::Refine),
    ];
}

/// A rule that a pass declares in Rust, because it is an algorithm rather than a pattern.
#[derive(Debug)]
pub struct PassRule {
    pub id: &'static str,
    pub stage: Stage,
    pub required: bool,
    pub on_by_default: bool,
    pub sentence: &'static str,
    pub llvm: Option<&'static str>,
}

/// Declares a module's pass rules, and `RULES`, the list of them. Each is `required`, `optional`, or `off` by default,
/// and may end with `llvm "NAME in FILE"`.
#[macro_export]
macro_rules! pass_rules {
    (@required required) => { true };
    (@required optional) => { false };
    (@required off) => { false };
    (@llvm) => { None };
    (@llvm $llvm:literal) => { Some($llvm) };
    (@on off) => { false };
    (@on $other:ident) => { true };
    ($($visibility:vis $name:ident = $need:ident $stage:ident $id:literal $sentence:literal $(llvm $llvm:literal)?;)*) => {
        $($visibility static $name: $crate::PassRule = $crate::PassRule {
            id: $id,
            stage: $crate::Stage::$stage,
            required: $crate::pass_rules!(@required $need),
            on_by_default: $crate::pass_rules!(@on $need),
            sentence: $sentence,
            llvm: $crate::pass_rules!(@llvm $($llvm)?),
        };)*
        pub(crate) static RULES: &[&$crate::PassRule] = &[$(&$name),*];
    };
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: String,
    pub stage: Stage,
    pub sentence: String,
    pub llvm: Option<String>,
    pub required: bool,
    pub on_by_default: bool,
    /// The name of its group, and its text. Absent for a pass rule.
    pub group: Option<&'static str>,
    pub source: Option<String>,
}

/// A rule at one row of its table.
#[derive(Clone, Debug)]
pub struct Variant {
    pub rule: RuleId,
    pub group: Group,
    pub op: Op,
    /// The pattern, in each order of its commuting operands.
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) sieve: Sieve,
    /// The guards, and the `let`s among them.
    pub(crate) conditions: Vec<Step>,
    /// The instructions that the result needs, each with its type if that is known before building.
    pub(crate) instructions: Vec<(Op, Option<Expr>)>,
    /// The `let`s that build values, which wait until the rule fires.
    pub(crate) definitions: Vec<(u8, Expr)>,
    pub(crate) result: Expr,
    /// Its `says` clause.
    pub(crate) remark: Option<Template>,
    /// Where the rule's ID stands in its file.
    pub(crate) range: Range<usize>,
    /// Where its `gives` clause does.
    pub(crate) result_range: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Let(u8, Expr),
    /// Part of the pattern's shape: if it fails there is no match, and no decision.
    Where(Guard),
    When(Guard),
}

#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub condition: Expr,
    pub text: String,
    /// The names and calls in the condition, whose values an explanation shows.
    pub probes: Vec<(String, Kind, Expr)>,
    pub reason: Template,
}
