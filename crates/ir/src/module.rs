//! A module: its symbols and constants.

use crate::{Attributes, Body, InstKind, Metadata, NamedMetadata, Signature, Span, Type, TypeId, Types, Value};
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
    pub metadata: Vec<Metadata>,
    /// Each `!name = !{...}`.
    pub metadata_lists: Vec<NamedMetadata>,
    /// The members of `llvm.module.flags`.
    pub flags: Vec<NamedMetadata>,
    pub mentions: Vec<Mention>,
    pub types: Types,
    pub constants: Vec<Constant>,
    /// Indexed by `SymbolId`; sort by `span` for source order.
    pub symbols: Vec<Symbol>,
}

/// A word that a symbol's text holds, in a place where any word may stand. Few are repeated for one symbol.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub symbol: SymbolId,
    pub kind: MentionKind,
    /// Of the word alone, without quotes or `!`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MentionKind {
    /// An attribute of a parameter, an argument or a result.
    ValueAttribute,
    /// The kind of metadata on the symbol or on one of its instructions.
    Attachment,
    /// A word after a variable, such as `sanitize_memtag`.
    Property,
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
    Assembly {
        text: Box<str>,
        constraints: Box<str>,
    },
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
    pub thread_local: Option<ThreadModel>,
    pub address_space: u32,
    pub align: Option<u64>,
    pub section: Option<String>,
    pub comdat: Option<Comdat>,
    pub code_model: Option<String>,
    /// But for debug information.
    pub attachments: Vec<NamedMetadata>,
    /// `llvm.used` lists it, so the linker must keep it.
    pub is_retained: bool,
    /// How often the text names it, and how often as the callee of a call.
    pub uses: u32,
    pub calls: u32,
    pub kind: SymbolKind,
}

impl Symbol {
    pub fn function(&self) -> Option<&Function> {
        if let SymbolKind::Function(function) = &self.kind { Some(function) } else { None }
    }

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
        attributes: Attributes,
    },
    Alias {
        ty: TypeId,
        target: ConstId,
    },
    /// An `ifunc`, or a symbol whose own line had a fault. It can be referred to, and emits nothing.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    pub attributes: Attributes,
    /// Absent for a declaration, and for a definition that had a fault. A body that is here has been verified.
    pub body: Option<Body>,
}

impl Function {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name)
    }
}

/// How a thread-local variable may be found, from the most general way to the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ThreadModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// A group of sections that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: String,
    pub selection: Selection,
}

/// Which of several groups with one name the linker keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Any,
    /// All of them.
    NoDeduplicate,
    /// One that only Windows' linkers have, by name.
    Compared(&'static str),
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

    /// Those of a struct, an array or a vector that lists them.
    pub fn members(&self, id: ConstId) -> &[ConstId] {
        if let ConstKind::Aggregate(members) = &self.constant(id).kind { members } else { &[] }
    }

    /// The symbol that a value is the address of, as the callee of a direct call is.
    pub fn named_symbol(&self, value: Value) -> Option<SymbolId> {
        let Value::Const(id) = value else { return None };
        if let ConstKind::Address(symbol) = self.constant(id).kind { Some(symbol) } else { None }
    }

    /// The symbol that an address lies in.
    pub fn base_symbol(&self, id: ConstId) -> Option<SymbolId> {
        match &self.constant(id).kind {
            &ConstKind::Address(symbol) => Some(symbol),
            ConstKind::Expression(kind) => match **kind {
                InstKind::Cast(_, Value::Const(base)) | InstKind::GetElementPtr { base: Value::Const(base), .. } => {
                    self.base_symbol(base)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}
