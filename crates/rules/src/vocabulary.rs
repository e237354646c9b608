//! The operations, functions and words that rules may use.

use crate::Ty;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into the vocabulary's operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(pub u16);

/// What a name in a rule stands for. Kinds are checked when rules load, so values travel as plain `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Node,
    Int,
    Type,
    Bool,
    /// One of a named family of words, such as the predicates.
    Word(&'static str),
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Kind::Node => "value",
            Kind::Int => "number",
            Kind::Type => "type",
            Kind::Bool => "condition",
            Kind::Word(family) => family,
        }
    }
}

/// A Rust type that a rule's function can take or return.
pub trait RuleValue {
    const KIND: Kind;
    fn from_raw(raw: i64) -> Self;
    fn to_raw(self) -> i64;
}

/// Implements [`RuleValue`] from the two conversions.
#[macro_export]
macro_rules! rule_value {
    ($type:ty, $kind:expr, $from:expr, $to:expr) => {
        impl $crate::RuleValue for $type {
            const KIND: $crate::Kind = $kind;
            fn from_raw(raw: i64) -> Self {
                ($from as fn(i64) -> Self)(raw)
            }
            fn to_raw(self) -> i64 {
                ($to as fn(Self) -> i64)(self)
            }
        }
    };
}

rule_value!(i64, Kind::Int, |raw| raw, |value| value);
rule_value!(u32, Kind::Int, |raw| raw.clamp(0, 1 << 20) as u32, i64::from);
rule_value!(bool, Kind::Bool, |raw| raw != 0, i64::from);
rule_value!(Ty, Kind::Type, Ty::unpack, Ty::pack);
rule_value!(NodeId, Kind::Node, |raw| NodeId(raw as u32), |node| i64::from(node.0));
rule_value!(Op, Kind::Word(INSTRUCTION), |raw| Op(raw as u16), |op| i64::from(op.0));

/// The family of words that the names of instructions are, outside brackets.
const INSTRUCTION: &str = "instruction";

/// The type of a node that a rule builds without naming one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultType {
    /// That of its operands.
    Operand,
    /// A truth value for each lane of its operands.
    Bool,
    /// That of the matched node.
    Root,
    /// An instruction: that of the matched node when it is the rule's result, and of its first operand when nested.
    Instruction,
    Fixed(Ty),
}

#[derive(Clone, Debug)]
pub struct OpInfo {
    pub name: String,
    /// Absent when it takes any number of operands.
    pub arity: Option<u8>,
    /// The kind of the constant that rules write before its operands: a predicate, a lane, an immediate.
    pub payload: Option<Kind>,
    /// Its first two operands may change places.
    pub commutes: bool,
    /// A bit for each operand that has the operation's own type.
    pub same_type: u8,
    pub result: ResultType,
    /// It is an instruction, which a subtarget may lack.
    pub is_instruction: bool,
    /// Rules may build it; the others carry details that only Rust code can supply.
    pub buildable: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionInfo {
    pub name: &'static str,
    pub params: &'static [Kind],
    pub result: Kind,
}

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    ops: Vec<OpInfo>,
    functions: Vec<FunctionInfo>,
    op_names: FxHashMap<String, Op>,
    function_names: FxHashMap<&'static str, u16>,
    words: FxHashMap<&'static str, (&'static str, i64)>,
    /// Each family's words, by their numbers.
    families: Vec<(&'static str, Vec<&'static str>)>,
}

impl Vocabulary {
    pub fn add_op(&mut self, info: OpInfo) {
        self.op_names.insert(info.name.clone(), Op(self.ops.len() as u16));
        self.ops.push(info);
    }

    /// Functions are numbered in the order they are added.
    pub fn add_function(&mut self, info: FunctionInfo) {
        self.function_names.insert(info.name, self.functions.len() as u16);
        self.functions.push(info);
    }

    /// Adds a family of words, numbered from 0.
    pub fn add_words(&mut self, family: &'static str, words: impl IntoIterator<Item = &'static str>) {
        let words = Vec::from_iter(words);
        self.words.extend(words.iter().zip(0..).map(|(&word, value)| (word, (family, value))));
        self.families.push((family, words));
    }

    pub fn op(&self, op: Op) -> &OpInfo {
        &self.ops[usize::from(op.0)]
    }

    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    pub fn op_named(&self, name: &str) -> Option<Op> {
        self.op_names.get(name).copied()
    }

    pub(crate) fn function_named(&self, name: &str) -> Option<(u16, FunctionInfo)> {
        self.function_names.get(name).map(|&index| (index, self.functions[usize::from(index)]))
    }

    pub(crate) fn function(&self, index: u16) -> FunctionInfo {
        self.functions[usize::from(index)]
    }

    pub(crate) fn word(&self, name: &str) -> Option<(Kind, i64)> {
        self.words.get(name).map(|&(family, value)| (Kind::Word(family), value))
    }

    pub(crate) fn instruction(&self, name: &str) -> Option<(Kind, i64)> {
        self.op_named(name).filter(|&op| self.op(op).is_instruction).map(|op| (Op::KIND, op.to_raw()))
    }

    /// A number or a word, as a rule would write it.
    pub fn spell(&self, kind: Kind, value: i64) -> String {
        match kind {
            Kind::Word(INSTRUCTION) => self.op(Op::from_raw(value)).name.clone(),
            Kind::Word(family) => {
                let words = self.families.iter().find(|(name, _)| *name == family).map(|(_, words)| words);
                let found = words.and_then(|words| words.get(usize::try_from(value).ok()?));
                found.map_or_else(|| value.to_string(), |&word| word.to_owned())
            }
            Kind::Type => Ty::unpack(value).to_string(),
            Kind::Bool => (value != 0).to_string(),
            _ if value > 1 << 16 && value.count_ones() > 4 => format!("{value:#x}"),
            _ => value.to_string(),
        }
    }
}
