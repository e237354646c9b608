//! Function bodies: blocks, instructions and their operands.

use crate::{Annotation, Atomic, Attributes, ConstId, Function, Module, Promised, Span, TypeId};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Param(u32),
    Inst(InstId),
    Const(ConstId),
}

/// How a function is called, as its definition or a call site says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// As written (`fastcc`, `amdgpu_kernel`, `cc 10`); absent for the C convention.
    pub convention: Option<String>,
    pub result: Param,
    /// At a call site, one for each argument, the variadic ones too.
    pub params: Vec<Param>,
    pub variadic: bool,
}

/// A parameter or result, with the attributes that change how it is passed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: TypeId,
    pub extension: Option<Extension>,
    pub inreg: bool,
    pub sret: bool,
    /// At a call site, it comes after the callee's named parameters.
    pub is_unnamed: bool,
    pub byval: Option<TypeId>,
    /// What a `byref` pointer points to.
    pub byref: Option<TypeId>,
    pub align: Option<u64>,
    /// `noalias`, `readonly` or `readnone`, and `writeonly`.
    pub is_unaliased: bool,
    pub is_read_only: bool,
    pub is_write_only: bool,
    pub promised: Promised,
    /// Another such attribute, by name: `nest`, `inalloca`, `byref`, `swiftself`.
    pub special: Option<&'static str>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    Zero,
    Sign,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub param_names: Vec<Name>,
    /// In source order; the first is the entry.
    pub blocks: Vec<Block>,
    /// The function that decides which exceptions it catches.
    pub personality: Option<ConstId>,
    /// In source order.
    pub insts: Vec<Inst>,
    /// In the order of their instructions.
    pub annotations: Vec<Annotation>,
}

/// The name of a local value or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// `%7`, whether written or implied.
    Number(u32),
    /// Where the name is written, without `%` or `:`.
    Written(Span),
    /// An instruction without a result.
    None,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Name,
    /// Indices into `Body::insts`: phis first, the terminator last.
    pub insts: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: InstKind,
    /// The type of the result, or `void`.
    pub ty: TypeId,
    pub flags: Flags,
    pub name: Name,
    /// From the result's name to the last operand, without trailing metadata.
    pub span: Span,
}

/// Poison-generating and fast-math flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

impl Flags {
    pub const NUW: Self = Self(1);
    pub const NSW: Self = Self(1 << 1);
    pub const EXACT: Self = Self(1 << 2);
    pub const DISJOINT: Self = Self(1 << 3);
    pub const NNEG: Self = Self(1 << 4);
    pub const INBOUNDS: Self = Self(1 << 5);
    pub const SAMESIGN: Self = Self(1 << 6);
    pub const NNAN: Self = Self(1 << 7);
    pub const NINF: Self = Self(1 << 8);
    pub const NSZ: Self = Self(1 << 9);
    pub const ARCP: Self = Self(1 << 10);
    pub const CONTRACT: Self = Self(1 << 11);
    pub const AFN: Self = Self(1 << 12);
    pub const REASSOC: Self = Self(1 << 13);
    pub const FAST: Self = Self(0x7f << 7);

    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InstKind {
    Binary(BinaryOp, Value, Value),
    FNeg(Value),
    Freeze(Value),
    Cast(CastOp, Value),
    ICmp(IntPredicate, Value, Value),
    FCmp(FloatPredicate, Value, Value),
    Select(Value, Value, Value),
    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    /// `None` in the mask is a poison lane.
    ShuffleVector {
        first: Value,
        second: Value,
        mask: Vec<Option<u32>>,
    },
    ExtractValue {
        aggregate: Value,
        path: Vec<u32>,
    },
    InsertValue {
        aggregate: Value,
        element: Value,
        path: Vec<u32>,
    },
    Alloca {
        ty: TypeId,
        count: Option<Value>,
        align: Option<u64>,
    },
    Load {
        address: Value,
        align: Option<u64>,
        volatile: bool,
    },
    Store {
        value: Value,
        address: Value,
        align: Option<u64>,
        volatile: bool,
    },
    GetElementPtr {
        source: TypeId,
        base: Value,
        indices: Vec<Value>,
    },
    Phi(Vec<(Value, BlockId)>),
    Atomic(Box<Atomic>),
    /// The operand points to the list.
    VaArg(Value),
    Call(Box<Call>),
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    LandingPad {
        is_cleanup: bool,
        clauses: Vec<Clause>,
    },
    Resume(Value),
    /// Each block with the number that its `blockaddress` has.
    IndirectBr(Value, Vec<(u32, BlockId)>),
    Ret(Option<Value>),
    Br(BlockId),
    CondBr(Value, BlockId, BlockId),
    Switch {
        value: Value,
        default: BlockId,
        cases: Vec<(ConstId, BlockId)>,
    },
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Value,
    pub args: Vec<Value>,
    pub signature: Signature,
    pub tail: Tail,
    pub attributes: Attributes,
}

/// Which exceptions a landing pad is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    /// Those of this type, or for `null` all.
    Catch(ConstId),
    /// Those of no type in this array.
    Filter(ConstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    No,
    May,
    Must,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

/// Numbered by the outcomes that satisfy it: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl Function {
    /// Whether any parameter, operand or result is of such a type.
    pub fn has_value_of(&self, module: &Module, is_wanted: impl Fn(TypeId) -> bool) -> bool {
        let has_one = |inst: &Inst| {
            let mut found = is_wanted(inst.ty);
            inst.kind.for_each_operand(|value| {
                found |= matches!(value, Value::Const(id) if is_wanted(module.constant(id).ty))
            });
            found
        };
        self.signature.params.iter().any(|param| is_wanted(param.ty))
            || self.body.iter().flat_map(|body| &body.insts).any(has_one)
    }

    /// The type of a value used in this function's body.
    pub fn type_of(&self, module: &Module, body: &Body, value: Value) -> TypeId {
        match value {
            Value::Param(index) => self.signature.params[index as usize].ty,
            Value::Inst(id) => body.insts[id.0 as usize].ty,
            Value::Const(id) => module.constant(id).ty,
        }
    }
}
