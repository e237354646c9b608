//! The operations that every target starts from. A target's instructions are numbered after them.

use whyasm_rules::{Class, Kind, Op, OpInfo, ResultType, Ty};

pub const PREDICATE: Kind = Kind::Word("predicate");
pub const FLOAT_PREDICATE: Kind = Kind::Word("float predicate");

/// How an operation's operands and result are typed. All but `Special` work lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// This many operands, of the result's type.
    Int(u8),
    Float(u8),
    Any,
    /// One operand, after a payload that is 1 if zero gives poison.
    Count,
    /// Two integers and a carry in.
    WithCarry,
    CarryOut,
    Overflow,
    /// A truth value for each lane, or after legalising a lane of all ones or all zeros.
    Compare(Class),
    Select,
    Extend,
    Truncate,
    /// After legalising, the side with more lanes uses only its low ones.
    Convert(Class, Class),
    Special(Special),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Special {
    arity: Option<u8>,
    has_payload: bool,
    buildable: bool,
}

/// Rules match and build it.
const fn open(arity: u8) -> Form {
    Form::Special(Special { arity: Some(arity), has_payload: false, buildable: true })
}

/// Likewise, with a number before its operands.
const fn indexed(arity: u8) -> Form {
    Form::Special(Special { arity: Some(arity), has_payload: true, buildable: true })
}

/// Rules only match it.
const fn closed(arity: u8) -> Form {
    Form::Special(Special { arity: Some(arity), has_payload: false, buildable: false })
}

const fn variadic(buildable: bool) -> Form {
    Form::Special(Special { arity: None, has_payload: false, buildable })
}

macro_rules! operations {
    ($($(#[$doc:meta])* $constant:ident $name:literal $form:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant),* }
        $($(#[$doc])* pub const $constant: Op = Op(Number::$constant as u16);)*
        const TABLE: &[(&str, Form)] = &[$(($name, $form)),*];
    };
}

operations! {
    ADD "add" Form::Int(2);
    SUB "sub" Form::Int(2);
    MUL "mul" Form::Int(2);
    /// The high half of the product.
    MULHU "mulhu" Form::Int(2);
    MULHS "mulhs" Form::Int(2);
    UDIV "udiv" Form::Int(2);
    SDIV "sdiv" Form::Int(2);
    UREM "urem" Form::Int(2);
    SREM "srem" Form::Int(2);
    AND "and" Form::Int(2);
    OR "or" Form::Int(2);
    XOR "xor" Form::Int(2);
    SHL "shl" Form::Int(2);
    LSHR "lshr" Form::Int(2);
    ASHR "ashr" Form::Int(2);
    /// The amount is taken modulo the width, as in the funnel shifts.
    ROTL "rotl" Form::Int(2);
    ROTR "rotr" Form::Int(2);
    FSHL "fshl" Form::Int(3);
    FSHR "fshr" Form::Int(3);
    SMIN "smin" Form::Int(2);
    SMAX "smax" Form::Int(2);
    UMIN "umin" Form::Int(2);
    UMAX "umax" Form::Int(2);
    UADD_SAT "uadd_sat" Form::Int(2);
    SADD_SAT "sadd_sat" Form::Int(2);
    USUB_SAT "usub_sat" Form::Int(2);
    SSUB_SAT "ssub_sat" Form::Int(2);
    USHL_SAT "ushl_sat" Form::Int(2);
    SSHL_SAT "sshl_sat" Form::Int(2);
    ABS "abs" Form::Int(1);
    CTPOP "ctpop" Form::Int(1);
    BSWAP "bswap" Form::Int(1);
    BITREVERSE "bitreverse" Form::Int(1);
    CTLZ "ctlz" Form::Count;
    CTTZ "cttz" Form::Count;
    ADDC "addc" Form::WithCarry;
    SUBC "subc" Form::WithCarry;
    CARRY "carry" Form::CarryOut;
    BORROW "borrow" Form::CarryOut;
    /// Whether a signed difference, less a borrow, is negative.
    SBORROW "sborrow" Form::CarryOut;
    UADDO "uaddo" Form::Overflow;
    SADDO "saddo" Form::Overflow;
    USUBO "usubo" Form::Overflow;
    SSUBO "ssubo" Form::Overflow;
    UMULO "umulo" Form::Overflow;
    SMULO "smulo" Form::Overflow;
    ICMP "icmp" Form::Compare(Class::Int);
    FCMP "fcmp" Form::Compare(Class::Float);
    SELECT "select" Form::Select;
    /// Hides what is known of a value that may be poison.
    FREEZE "freeze" Form::Any;
    FADD "fadd" Form::Float(2);
    FSUB "fsub" Form::Float(2);
    FMUL "fmul" Form::Float(2);
    FDIV "fdiv" Form::Float(2);
    FREM "frem" Form::Float(2);
    FNEG "fneg" Form::Float(1);
    FABS "fabs" Form::Float(1);
    SQRT "sqrt" Form::Float(1);
    COPYSIGN "copysign" Form::Float(2);
    FMA "fma" Form::Float(3);
    FMULADD "fmuladd" Form::Float(3);
    MINNUM "minnum" Form::Float(2);
    MAXNUM "maxnum" Form::Float(2);
    FLOOR "floor" Form::Float(1);
    CEIL "ceil" Form::Float(1);
    FTRUNC "ftrunc" Form::Float(1);
    RINT "rint" Form::Float(1);
    NEARBYINT "nearbyint" Form::Float(1);
    /// To the nearest whole number, and away from zero in a tie.
    ROUND "round" Form::Float(1);
    CANONICALIZE "canonicalize" Form::Float(1);
    /// A NaN wins these two and loses the next two. In all four, -0 is less than 0.
    MINIMUM "minimum" Form::Float(2);
    MAXIMUM "maximum" Form::Float(2);
    MINIMUMNUM "minimumnum" Form::Float(2);
    MAXIMUMNUM "maximumnum" Form::Float(2);
    SIN "sin" Form::Float(1);
    COS "cos" Form::Float(1);
    TAN "tan" Form::Float(1);
    ASIN "asin" Form::Float(1);
    ACOS "acos" Form::Float(1);
    ATAN "atan" Form::Float(1);
    SINH "sinh" Form::Float(1);
    COSH "cosh" Form::Float(1);
    TANH "tanh" Form::Float(1);
    EXP "exp" Form::Float(1);
    EXP2 "exp2" Form::Float(1);
    EXP10 "exp10" Form::Float(1);
    LOG "log" Form::Float(1);
    LOG2 "log2" Form::Float(1);
    LOG10 "log10" Form::Float(1);
    ATAN2 "atan2" Form::Float(2);
    POW "pow" Form::Float(2);
    ZEXT "zext" Form::Extend;
    SEXT "sext" Form::Extend;
    /// Extends with bits that nothing reads.
    ANYEXT "anyext" Form::Extend;
    TRUNC "trunc" Form::Truncate;
    FPEXT "fpext" Form::Convert(Class::Float, Class::Float);
    FPTRUNC "fptrunc" Form::Convert(Class::Float, Class::Float);
    SITOFP "sitofp" Form::Convert(Class::Int, Class::Float);
    UITOFP "uitofp" Form::Convert(Class::Int, Class::Float);
    FPTOSI "fptosi" Form::Convert(Class::Float, Class::Int);
    FPTOUI "fptoui" Form::Convert(Class::Float, Class::Int);

    // The operations up to here work lane by lane.
    /// The payload, sign-extended, in every lane.
    CONST "const" closed(0);
    /// Lanes that nothing reads.
    POISON "poison" open(0);
    /// Bits that may be read, and may be anything.
    UNDEF "undef" open(0);
    BITCAST "bitcast" open(1);
    /// An argument that its caller has extended from the payload's width.
    ASSUME_ZEXT "assume_zext" indexed(1);
    ASSUME_SEXT "assume_sext" indexed(1);
    /// The low and high halves of a wide integer.
    PAIR "pair" open(2);
    /// The high half of an integer that lives in two registers.
    HIGH "high_word" open(1);
    /// A value of a type that the target lacks, as the values that stand for it.
    PARTS "parts" variadic(false);

    BUILD "build" variadic(true);
    EXTRACT "extract" indexed(1);
    INSERT "insert" indexed(2);
    /// The payload names a mask.
    SHUFFLE "shuffle" closed(2);
    /// The low (0) or high (1) half of a register, and two halves joined.
    HALF "half" indexed(1);
    CONCAT "concat" open(2);
    /// Extends as many low lanes as the result has.
    ZEXT_LOW "zext_low" open(1);
    SEXT_LOW "sext_low" open(1);
    /// The lanes of both operands, truncated to half their width.
    PACK "pack" open(2);
    /// The top bit of each lane, gathered in the low bits of an integer.
    SIGNS "signs" open(1);
    /// A scalar float and an `i32`: the float times 2 to that power, and the float to that power.
    LDEXP "ldexp" open(2);
    POWI "powi" open(2);

    SYMBOL "symbol" closed(0);
    /// The address of this thread's copy of a variable.
    THREAD_LOCAL "thread_local" closed(0);
    /// The address of a stack slot.
    FRAME "frame" closed(0);
    ARGUMENT "argument" closed(0);
    PARAM "param" closed(0);
    /// Memory as a block finds it.
    ENTRY "entry" closed(0);
    /// Memory and address. What never changes is loaded from `none`.
    LOAD "load" closed(2);
    STORE "store" closed(3);
    /// Memory, then for all but a fence the address and the values. An integer that is too wide to be legal comes in
    /// words, lowest first. The payload is an [`Atomic`](super::Atomic), and each `result` a word of the old value.
    ATOMIC "atomic" variadic(false);
    /// An effect that needs its operand, so that a volatile load stays.
    KEEP "keep" closed(2);
    GROW_STACK "grow_stack" closed(2);
    /// The lowest address that `grow_stack` has given.
    STACK_TOP "stack_top" closed(1);
    /// Moves a result between memory and a register outside allocation; the payload is its width.
    PUSH_RESULT "push_result" indexed(2);
    POP_RESULT "pop_result" indexed(2);
    /// The payload says how long the data is wanted, from 0 to 3.
    PREFETCH "prefetch" indexed(2);
    TRAP "trap" closed(1);
    /// The next instruction starts at a multiple of 2 to the payload.
    ALIGN_CODE "align_code" indexed(1);
    BRANCH "branch" open(2);
    /// Memory, and the address of the successor that its block's table has given.
    JUMP "jump" open(2);
    UNREACHABLE "unreachable" closed(1);

    // Selection keeps the operations from here on.
    /// Memory, callee and the arguments that go in registers.
    CALL "call" variadic(false);
    TAIL_CALL "tail_call" variadic(false);
    RET "ret" variadic(false);
    /// Ends a block straight after a call. The first edge is taken if that throws; the payload names its action.
    UNWIND "unwind" closed(1);
    /// Opens the block of such an edge, and has the exception and its selector as results.
    LANDING "landing" closed(1);
    /// One of several values that a call or an instruction defines.
    RESULT "result" indexed(1);
    /// The flags that an instruction leaves.
    FLAGS "flags" open(1);
    /// The same register as another type. Bits beyond the operand's are undefined.
    VIEW "view" open(1);
    /// Likewise, where the instruction that wrote the register has cleared those bits.
    ZEROED "zeroed" open(1);
    /// Parts of an instruction, rather than values in registers.
    IMMEDIATE "immediate" closed(0);
    RELOCATION "relocation" closed(0);
    SLOT "slot" closed(0);
    NONE "none" closed(0);
}

/// The number of a target's first instruction.
pub const FIRST_INSTRUCTION: u16 = TABLE.len() as u16;

pub fn is_instruction(op: Op) -> bool {
    op.0 >= FIRST_INSTRUCTION
}

/// Whether the operation may stand in selected code.
pub fn is_selected(op: Op) -> bool {
    op.0 >= CALL.0 || matches!(op, POISON | UNDEF | ARGUMENT | PARAM | ENTRY | KEEP)
}

/// Absent for an instruction.
pub fn form(op: Op) -> Option<Form> {
    TABLE.get(usize::from(op.0)).map(|&(_, form)| form)
}

pub fn is_lanewise(op: Op) -> bool {
    op.0 < CONST.0
}

pub fn commutes(op: Op) -> bool {
    matches!(op, ADD | MUL | MULHU | MULHS | AND | OR | XOR | SMIN | SMAX | UMIN | UMAX | UADD_SAT | SADD_SAT)
        || matches!(op, ADDC | CARRY | UADDO | SADDO | UMULO | SMULO | FADD | FMUL | MINNUM | MAXNUM)
}

pub(crate) fn infos() -> impl Iterator<Item = OpInfo> {
    TABLE.iter().zip(0..).map(|(&(name, form), number)| {
        let op = Op(number);
        let (arity, same_type, result) = match form {
            Form::Int(count) | Form::Float(count) => (Some(count), 0b111, ResultType::Operand),
            Form::Any | Form::Count => (Some(1), 0b1, ResultType::Operand),
            Form::WithCarry => (Some(3), 0b11, ResultType::Operand),
            Form::CarryOut => (Some(3), 0b11, ResultType::Bool),
            Form::Overflow | Form::Compare(_) => (Some(2), 0b11, ResultType::Bool),
            Form::Select => (Some(3), 0b110, ResultType::Operand),
            Form::Extend | Form::Truncate | Form::Convert(..) => (Some(1), 0, ResultType::Root),
            Form::Special(_) if op == FLAGS => (Some(1), 0, ResultType::Fixed(Ty::FLAGS)),
            Form::Special(special) => (special.arity, 0, ResultType::Root),
        };
        let payload = match form {
            Form::Compare(Class::Int) => Some(PREDICATE),
            Form::Compare(_) => Some(FLOAT_PREDICATE),
            Form::Count | Form::Special(Special { has_payload: true, .. }) => Some(Kind::Int),
            _ => None,
        };
        let buildable = !matches!(form, Form::Special(Special { buildable: false, .. }));
        let (name, commutes) = (name.to_owned(), commutes(op));
        OpInfo { name, arity, payload, commutes, same_type, result, is_instruction: false, buildable }
    })
}
