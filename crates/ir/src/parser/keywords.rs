//! The words of the language, in tables.

use crate::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Linkage, Selection, Tail, ThreadModel, Visibility};

/// An opcode that may also stand in a constant expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Binary(BinaryOp),
    Cast(CastOp),
    FNeg,
    ICmp,
    FCmp,
    Select,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    GetElementPtr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opcode {
    Operation(Operation),
    Freeze,
    Alloca,
    Load,
    Store,
    Phi,
    Call,
    /// A word that stands before `call`.
    TailMarker(Tail),
    Ret,
    Br,
    Switch,
    Unreachable,
    AtomicUpdate,
    CompareSwap,
    Fence,
    Invoke,
    LandingPad,
    Resume,
    IndirectBr,
    VaArg,
    /// With the feature that it is part of.
    Unsupported(&'static str),
}

const NONE: Flags = Flags(0);
const WRAP: Flags = Flags(Flags::NUW.0 | Flags::NSW.0);
const ADDRESSING: Flags = Flags(Flags::INBOUNDS.0 | Flags::NUW.0);
const EXCEPTION: Opcode = Opcode::Unsupported("exception handling for Windows");

const fn binary(op: BinaryOp) -> Opcode {
    Opcode::Operation(Operation::Binary(op))
}

const fn cast(op: CastOp) -> Opcode {
    Opcode::Operation(Operation::Cast(op))
}

/// Each opcode with the flags that it takes.
pub const OPCODES: &[(&str, (Opcode, Flags))] = &[
    ("load", (Opcode::Load, NONE)),
    ("store", (Opcode::Store, NONE)),
    ("getelementptr", (Opcode::Operation(Operation::GetElementPtr), ADDRESSING)),
    ("br", (Opcode::Br, NONE)),
    ("call", (Opcode::Call, Flags::FAST)),
    ("tail", (Opcode::TailMarker(Tail::May), NONE)),
    ("icmp", (Opcode::Operation(Operation::ICmp), Flags::SAMESIGN)),
    ("phi", (Opcode::Phi, Flags::FAST)),
    ("ret", (Opcode::Ret, NONE)),
    ("alloca", (Opcode::Alloca, NONE)),
    ("add", (binary(BinaryOp::Add), WRAP)),
    ("sub", (binary(BinaryOp::Sub), WRAP)),
    ("mul", (binary(BinaryOp::Mul), WRAP)),
    ("and", (binary(BinaryOp::And), NONE)),
    ("or", (binary(BinaryOp::Or), Flags::DISJOINT)),
    ("xor", (binary(BinaryOp::Xor), NONE)),
    ("shl", (binary(BinaryOp::Shl), WRAP)),
    ("lshr", (binary(BinaryOp::LShr), Flags::EXACT)),
    ("ashr", (binary(BinaryOp::AShr), Flags::EXACT)),
    ("select", (Opcode::Operation(Operation::Select), Flags::FAST)),
    ("trunc", (cast(CastOp::Trunc), WRAP)),
    ("zext", (cast(CastOp::ZExt), Flags::NNEG)),
    ("sext", (cast(CastOp::SExt), NONE)),
    ("bitcast", (cast(CastOp::BitCast), NONE)),
    ("extractelement", (Opcode::Operation(Operation::ExtractElement), NONE)),
    ("insertelement", (Opcode::Operation(Operation::InsertElement), NONE)),
    ("shufflevector", (Opcode::Operation(Operation::ShuffleVector), NONE)),
    ("extractvalue", (Opcode::Operation(Operation::ExtractValue), NONE)),
    ("insertvalue", (Opcode::Operation(Operation::InsertValue), NONE)),
    ("udiv", (binary(BinaryOp::UDiv), Flags::EXACT)),
    ("sdiv", (binary(BinaryOp::SDiv), Flags::EXACT)),
    ("urem", (binary(BinaryOp::URem), NONE)),
    ("srem", (binary(BinaryOp::SRem), NONE)),
    ("fadd", (binary(BinaryOp::FAdd), Flags::FAST)),
    ("fsub", (binary(BinaryOp::FSub), Flags::FAST)),
    ("fmul", (binary(BinaryOp::FMul), Flags::FAST)),
    ("fdiv", (binary(BinaryOp::FDiv), Flags::FAST)),
    ("frem", (binary(BinaryOp::FRem), Flags::FAST)),
    ("fneg", (Opcode::Operation(Operation::FNeg), Flags::FAST)),
    ("fcmp", (Opcode::Operation(Operation::FCmp), Flags::FAST)),
    ("fptrunc", (cast(CastOp::FpTrunc), Flags::FAST)),
    ("fpext", (cast(CastOp::FpExt), Flags::FAST)),
    ("fptoui", (cast(CastOp::FpToUi), NONE)),
    ("fptosi", (cast(CastOp::FpToSi), NONE)),
    ("uitofp", (cast(CastOp::UiToFp), Flags::NNEG)),
    ("sitofp", (cast(CastOp::SiToFp), NONE)),
    ("ptrtoint", (cast(CastOp::PtrToInt), NONE)),
    // It differs from `ptrtoint` only in what optimisers may assume.
    ("ptrtoaddr", (cast(CastOp::PtrToInt), NONE)),
    ("inttoptr", (cast(CastOp::IntToPtr), NONE)),
    ("addrspacecast", (cast(CastOp::AddrSpaceCast), NONE)),
    ("freeze", (Opcode::Freeze, NONE)),
    ("switch", (Opcode::Switch, NONE)),
    ("unreachable", (Opcode::Unreachable, NONE)),
    ("musttail", (Opcode::TailMarker(Tail::Must), NONE)),
    ("notail", (Opcode::TailMarker(Tail::No), NONE)),
    ("atomicrmw", (Opcode::AtomicUpdate, NONE)),
    ("cmpxchg", (Opcode::CompareSwap, NONE)),
    ("fence", (Opcode::Fence, NONE)),
    ("invoke", (Opcode::Invoke, NONE)),
    ("landingpad", (Opcode::LandingPad, NONE)),
    ("resume", (Opcode::Resume, NONE)),
    ("catchswitch", (EXCEPTION, NONE)),
    ("catchpad", (EXCEPTION, NONE)),
    ("catchret", (EXCEPTION, NONE)),
    ("cleanuppad", (EXCEPTION, NONE)),
    ("cleanupret", (EXCEPTION, NONE)),
    ("callbr", (Opcode::Unsupported("inline assembly with jumps"), NONE)),
    ("indirectbr", (Opcode::IndirectBr, NONE)),
    ("va_arg", (Opcode::VaArg, NONE)),
];

pub const FLAGS: &[(&str, Flags)] = &[
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("inbounds", Flags::INBOUNDS),
    // A weaker `inbounds`. Forgetting a promise is always safe.
    ("nusw", NONE),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("reassoc", Flags::REASSOC),
    ("fast", Flags::FAST),
];

pub const INT_PREDICATES: &[(&str, IntPredicate)] = {
    use IntPredicate::*;
    &[
        ("eq", Eq),
        ("ne", Ne),
        ("ugt", Ugt),
        ("uge", Uge),
        ("ult", Ult),
        ("ule", Ule),
        ("sgt", Sgt),
        ("sge", Sge),
        ("slt", Slt),
        ("sle", Sle),
    ]
};

pub const FLOAT_PREDICATES: &[(&str, FloatPredicate)] = {
    use FloatPredicate::*;
    &[
        ("false", False),
        ("oeq", Oeq),
        ("ogt", Ogt),
        ("oge", Oge),
        ("olt", Olt),
        ("ole", Ole),
        ("one", One),
        ("ord", Ord),
        ("uno", Uno),
        ("ueq", Ueq),
        ("ugt", Ugt),
        ("uge", Uge),
        ("ult", Ult),
        ("ule", Ule),
        ("une", Une),
        ("true", True),
    ]
};

pub const LINKAGES: &[(&str, Linkage)] = &[
    ("external", Linkage::External),
    ("private", Linkage::Private),
    ("internal", Linkage::Internal),
    ("available_externally", Linkage::AvailableExternally),
    ("linkonce", Linkage::Weak),
    ("linkonce_odr", Linkage::Weak),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::Weak),
    ("common", Linkage::Common),
    ("appending", Linkage::Appending),
    ("extern_weak", Linkage::ExternWeak),
];

pub const VISIBILITIES: &[(&str, Visibility)] =
    &[("default", Visibility::Default), ("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];

pub const THREAD_MODELS: &[(&str, ThreadModel)] = &[
    ("localdynamic", ThreadModel::LocalDynamic),
    ("initialexec", ThreadModel::InitialExec),
    ("localexec", ThreadModel::LocalExec),
];

pub const SELECTIONS: &[(&str, Selection)] = &[
    ("any", Selection::Any),
    ("nodeduplicate", Selection::NoDeduplicate),
    ("noduplicates", Selection::NoDeduplicate),
    ("exactmatch", Selection::Compared("exactmatch")),
    ("largest", Selection::Compared("largest")),
    ("samesize", Selection::Compared("samesize")),
];

/// Attributes that change how a value is passed, and that `Param` has no field of their own for.
pub const SPECIAL_ATTRIBUTES: &[&str] =
    &["nest", "inalloca", "preallocated", "swiftself", "swifterror", "swiftasync", "alignstack"];

/// Any word may be an attribute; these are also believed at the start of a line, where a slip is likelier.
pub const COMMON_FUNCTION_ATTRIBUTES: &str = "align alwaysinline argmemonly builtin cold convergent hot inlinehint \
    inaccessiblememonly local_unnamed_addr memory minsize mustprogress naked nobuiltin nocallback noduplicate nofree \
    noimplicitfloat noinline nomerge norecurse noredzone noreturn nosync nounwind optnone optsize readnone readonly \
    returns_twice section speculatable ssp sspreq sspstrong strictfp unnamed_addr uwtable willreturn writeonly";

/// With the constant expressions, the words that start a constant.
pub const CONSTANT_WORDS: &[&str] = &[
    "true",
    "false",
    "null",
    "undef",
    "poison",
    "zeroinitializer",
    "none",
    "c",
    "splat",
    "blockaddress",
    "dso_local_equivalent",
    "no_cfi",
    "ptrauth",
    "asm",
];

/// With `iN` and the floats, the words that start a type.
pub const TYPE_WORDS: &[&str] = &["ptr", "void", "label", "metadata", "token", "x86_amx", "x86_mmx", "target"];

/// Most calling conventions end in `cc`; the others start with one of these.
const CONVENTION_PREFIXES: &[&str] = &["amdgpu_", "ptx_", "spir_", "aarch64_"];

pub fn is_convention(word: &str) -> bool {
    word.ends_with("cc") || CONVENTION_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

#[inline]
pub fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    if word.is_empty() {
        return None;
    }
    table.iter().find(|(name, _)| is_same(name.as_bytes(), word.as_bytes())).map(|&(_, meaning)| meaning)
}

/// Words are too short, and differ too early, for a call to `memcmp` to pay.
#[inline]
fn is_same(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(left, right)| left == right)
}

const fn hash(word: &[u8]) -> u8 {
    match *word {
        [first, .., last] => (31 * first as usize + 11 * last as usize + 53 * word.len()) as u8,
        _ => 0,
    }
}

/// The rows of `OPCODES`, each at the hash of its word or in the next free place.
const OPCODE_ROWS: [Option<u8>; 256] = {
    let (mut rows, mut row) = ([None; 256], 0);
    while row < OPCODES.len() {
        let mut place = hash(OPCODES[row].0.as_bytes());
        while rows[place as usize].is_some() {
            place = place.wrapping_add(1);
        }
        rows[place as usize] = Some(row as u8);
        row += 1;
    }
    rows
};

pub fn opcode(word: &(impl AsRef<[u8]> + ?Sized)) -> Option<(Opcode, Flags)> {
    let mut place = hash(word.as_ref());
    loop {
        let (name, meaning) = &OPCODES[usize::from(OPCODE_ROWS[usize::from(place)]?)];
        if is_same(name.as_bytes(), word.as_ref()) {
            return Some(*meaning);
        }
        place = place.wrapping_add(1);
    }
}

/// What a word would be in IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Type,
    Opcode,
    Keyword,
}

/// Common words that no table above has.
const OTHER_WORDS: &str = "addrspace alias atomic attributes catch cleanup comdat constant declare define dso_local \
    filter global ifunc nonnull noundef opaque signext to type unwind volatile zeroext";

/// Absent for most attributes too, as any word may be one.
pub fn word_kind(word: &str) -> Option<WordKind> {
    let listed = [OTHER_WORDS, COMMON_FUNCTION_ATTRIBUTES].into_iter().flat_map(|list| list.split(' '));
    let predicates = words(INT_PREDICATES).chain(words(FLOAT_PREDICATES));
    let mut others = listed.chain(predicates).chain(words(FLAGS)).chain(words(LINKAGES));
    match word {
        // These are types only rarely, and English often.
        "target" | "token" | "metadata" => Some(WordKind::Keyword),
        _ if super::types::is_type_word(word) => Some(WordKind::Type),
        _ if opcode(word).is_some() => Some(WordKind::Opcode),
        _ => (CONSTANT_WORDS.contains(&word) || others.any(|other| other == word)).then_some(WordKind::Keyword),
    }
}

pub fn words<T>(table: &'static [(&str, T)]) -> impl Iterator<Item = &'static str> {
    table.iter().map(|(word, _)| *word)
}

/// The end of a message that offers the nearest candidate, or nothing if none is near.
pub fn suggestion<'w>(word: &str, candidates: impl IntoIterator<Item = &'w str>) -> String {
    let tolerance = (word.len() / 3).clamp(1, 3);
    let lower_case = word.to_ascii_lowercase();
    let nearest = candidates
        .into_iter()
        .filter(|candidate| !word.is_empty() && *candidate != word && candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lower_case, candidate), candidate))
        .min_by_key(|&(distance, _)| distance);
    match nearest {
        Some((distance, candidate)) if distance <= tolerance => format!("; did you mean `{candidate}`?"),
        _ => String::new(),
    }
}
