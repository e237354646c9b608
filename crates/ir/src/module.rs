//! A module: its symbols and constants.

use crate::{Body, InstKind, Signature, Span, Type, TypeId, Types};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstId(pub u32);

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: Option<(String, Span)>,
    /// Where `module asm` stands.
    pub inline_assembly: Vec<Span>,
    /// Where each `ifunc` is defined.
    pub indirect_functions: Vec<Span>,
    /// Where a code model other than the small one is asked for.
    pub other_code_model: Option<Span>,
    pub types: Types,
    pub constants: Vec<Constant>,
    /// Indexed by `SymbolId`; sort by `span` for source order.
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// An integer, or the bits of a float: `ceil(width / 64)` words, lowest first, zero above the width.
    Bits(SmallVec<[u64; 2]>),
    /// `zeroinitializer`, `null` or `none`.
    Zero,
    Undef,
    Poison,
    /// The members of a struct, array or vector.
    Aggregate(Vec<ConstId>),
    Splat(ConstId),
    /// `c"..."`.
    Bytes(Vec<u8>),
    Address(SymbolId),
    /// A constant expression; every operand is a `Value::Const`.
    Expression(Box<InstKind>),
    /// A block, by its number among those of its function whose address is taken, from 1.
    BlockAddress(u32),
    /// Inline assembly without any instruction, by its constraints.
    EmptyAssembly(String),
    /// Something that is read but not modelled, by name: `metadata`, `no_cfi`.
    Other(&'static str),
}

/// A function, global variable or alias.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Without `@`, quotes or escapes. An unnamed symbol has its number.
    pub name: String,
    /// Where the name stands in its definition or declaration.
    pub span: Span,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dso_local: bool,
    pub unnamed_addr: bool,
    pub thread_local: bool,
    pub address_space: u32,
    pub align: Option<u64>,
    pub section: Option<String>,
    pub comdat: Option<String>,
    pub kind: SymbolKind,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        match &self.kind {
            SymbolKind::Function(function) => function.body.is_some(),
            SymbolKind::Variable { initializer, .. } => initializer.is_some(),
            kind => matches!(kind, SymbolKind::Alias { .. }),
        }
    }
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "most symbols are functions")]
pub enum SymbolKind {
    Function(Function),
    Variable {
        ty: TypeId,
        constant: bool,
        initializer: Option<ConstId>,
    },
    Alias {
        target: ConstId,
    },
    /// An `ifunc`, or a symbol whose own line had a fault. It can be referred to, and emits nothing.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    /// Function attributes, with groups resolved: `("nounwind", "")`, `("target-cpu", "x86-64")`.
    pub attributes: Box<[(String, String)]>,
    /// Absent for a declaration, and for a definition that had a fault. A body that is here has been verified.
    pub body: Option<Body>,
}

impl Function {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    /// `linkonce`, `linkonce_odr`, `weak` and `weak_odr`, which assemble alike.
    Weak,
    Common,
    Appending,
    ExternWeak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

impl Module {
    pub fn constant(&self, id: ConstId) -> &Constant {
        &self.constants[id.0 as usize]
    }

    /// The value, zero-extended, of an integer constant or of a vector that repeats one, if it fits 64 bits.
    pub fn uniform_integer(&self, id: ConstId) -> Option<u64> {
        let constant = self.constant(id);
        let Type::Int(_) = self.types[self.types.scalar(constant.ty)] else { return None };
        match &constant.kind {
            ConstKind::Zero => Some(0),
            ConstKind::Bits(words) => words[1..].iter().all(|&word| word == 0).then_some(words[0]),
            ConstKind::Splat(lane) => self.uniform_integer(*lane),
            ConstKind::Aggregate(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => self.uniform_integer(lanes[0]),
            _ => None,
        }
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}
