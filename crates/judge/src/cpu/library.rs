//! What a call of a declared function means to the interpreter. Compilers know the C library, and may put code in the
//! place of a call, so its functions have their meaning. A call of any other is an event.

use super::runtime::{self, Function, Kind, Meaning};
use crate::{Answer, Class, Shape, World};
use whyasm_ir::interpreter::{BigUint, Contents, ExternalCall, Memory, Obstacle, Scalar, Stop, Undefined};
use whyasm_ir::{DataLayout, InstKind, IntPredicate, Module, Param, Value};

const MAX_BYTES: u64 = 1 << 16;
const MAX_STRING_BYTES: u64 = 1 << 10;

/// The functions that may become instructions, by their names for doubles, with the intrinsics that they then are.
const INTRINSICS: [(&str, &str); 14] = [
    ("sqrt", "llvm.sqrt"),
    ("fabs", "llvm.fabs"),
    ("copysign", "llvm.copysign"),
    ("floor", "llvm.floor"),
    ("ceil", "llvm.ceil"),
    ("trunc", "llvm.trunc"),
    ("round", "llvm.round"),
    ("roundeven", "llvm.roundeven"),
    ("rint", "llvm.rint"),
    ("nearbyint", "llvm.nearbyint"),
    ("fmin", "llvm.minnum"),
    ("fmax", "llvm.maxnum"),
    ("fma", "llvm.fma"),
    ("ldexp", "llvm.ldexp"),
];

fn suits(function: &Function, call: &ExternalCall, module: &Module, layout: &DataLayout) -> bool {
    let is_kind = |param: &Param, kind: &Kind| {
        let wanted = kind.leaf(layout.pointer_bits(0) as usize / 8);
        let found = Shape::of(&module.types, layout, param.ty).map(|shape| shape.leaves).unwrap_or_default();
        let is_alike = |class| class == wanted.class || class == Class::Pointer(0) && *kind == Kind::Word;
        matches!(found[..], [leaf] if !leaf.is_vector && leaf.width == wanted.width && is_alike(leaf.class))
    };
    let (signature, params) = (call.signature, &call.signature.params);
    let is_plain = signature.convention.is_none() && params.iter().all(|it| !it.is_unnamed && !it.inreg);
    let is_void = matches!(function.meaning, Meaning::Abort | Meaning::SineAndCosine);
    is_plain
        && params.len() == function.params.len()
        && params.iter().zip(function.params).all(|(param, kind)| is_kind(param, kind))
        && (is_void || is_kind(&signature.result, &function.result))
}

/// Whether all that is asked of a call's result is how it compares with zero.
fn only_sign_counts(call: &ExternalCall, module: &Module) -> bool {
    call.body.insts.iter().all(|inst| {
        let mut is_user = false;
        inst.kind.for_each_operand(|value| is_user |= value == Value::Inst(call.inst));
        let InstKind::ICmp(predicate, _, Value::Const(bound)) = inst.kind else { return !is_user };
        !is_user
            || matches!(
                (predicate, module.uniform_integer(bound)),
                (_, Some(0)) | (IntPredicate::Slt, Some(1)) | (IntPredicate::Sgt, Some(0xffff_ffff))
            )
    })
}

fn compared(call: &ExternalCall, module: &Module, sides: [Contents; 2]) -> Scalar {
    let mut pairs = sides[0].bytes().iter().zip(sides[1].bytes());
    match pairs.find(|(a, b)| a.unknown | b.unknown != 0 || a.value != b.value) {
        None => Scalar::new(32, 0u8),
        Some((a, b)) if a.unknown | b.unknown != 0 => Scalar::any(32),
        Some((a, b)) if only_sign_counts(call, module) => Scalar::new(32, if a.value < b.value { u32::MAX } else { 1 }),
        Some(_) if call.name == "bcmp" => Scalar::any(32),
        Some((a, b)) => Scalar::with_sign(32, a.value < b.value),
    }
}

fn on_memory(meaning: Meaning, call: &ExternalCall, module: &Module, memory: &mut Memory) -> Result<Answer, Stop> {
    let [first, second, count] = &call.arguments.concat()[..] else { return Ok(Answer::Unknown) };
    let count = Some(count.decisive()?).filter(|&count| count <= MAX_BYTES).ok_or(Stop::OutOfFuel)?;
    let contents = match meaning {
        Meaning::Fill => Contents::of(&vec![second.decisive()? as u8; count as usize]),
        _ => memory.contents(0, second, count)?,
    };
    if let Meaning::Compare = meaning {
        return Ok(Answer::Value(vec![compared(call, module, [memory.contents(0, first, count)?, contents])]));
    }
    let places = [first, second].map(|pointer| (pointer.hidden().map(|it| it.object), pointer.example()));
    let distance = places[0].1.max(places[1].1) - places[0].1.min(places[1].1);
    if call.name == "memcpy" && places[0].0 == places[1].0 && (BigUint::from(1u8)..count.into()).contains(&distance) {
        return Err(Undefined::OverlappingCopy.into());
    }
    memory.overwrite(0, first, contents).map(|()| Answer::Value(vec![first.clone()]))
}

fn length(start: &Scalar, memory: &Memory) -> Result<Answer, Stop> {
    let mut known = 0;
    while known < MAX_STRING_BYTES {
        let end = memory.contents(0, &start.advanced(known), 1)?.bytes().first().copied().unwrap_or_default();
        match (end.value & !end.unknown, end.unknown) {
            (0, 0) => return Ok(Answer::Value(vec![Scalar::new(start.width(), known)])),
            (0, _) => return Err(Obstacle::OpenChoice.into()),
            _ => known += 1,
        }
    }
    Err(Stop::OutOfFuel)
}

/// Both sides take the result from the runtime.
fn computed(function: &Function, call: &ExternalCall) -> Answer {
    let width = function.result.leaf(8).width;
    let arguments: Option<Vec<u128>> = call.arguments.iter().flatten().map(|it| it.exact()?.try_into().ok()).collect();
    let is_number = |bits: &u128| !matches!(function.result, Kind::Float(format) if format.is_nan(*bits as u64));
    let result = arguments.and_then(|arguments| function.compute(&arguments)).filter(is_number);
    Answer::Value(vec![result.map_or(Scalar::any(width), |bits| Scalar::new(width, bits))])
}

pub(super) fn answer(call: &ExternalCall, module: &Module, layout: &DataLayout, world: World) -> Result<Answer, Stop> {
    let Some(function) = runtime::named(call.name) else {
        // These may become other calls, and that one keeps registers that its convention does not.
        let is_rewritten = call.name.starts_with("__") && call.name.ends_with("_chk") || call.name == "mempcpy";
        let declared = call.callee.symbol().and_then(|symbol| symbol.function());
        let keeps_all = declared.is_some_and(|it| it.attribute("no_caller_saved_registers").is_some());
        return Ok(if is_rewritten || keeps_all { Answer::Unknown } else { Answer::Event });
    };
    let is_named = |name: &str| matches!(call.name.strip_prefix(name), Some("" | "f" | "l" | "f128"));
    match (function.meaning, INTRINSICS.iter().find(|(name, _)| is_named(name))) {
        _ if !suits(function, call, module, layout) => Ok(Answer::Unknown),
        (_, Some((_, intrinsic))) => Ok(Answer::Intrinsic(intrinsic)),
        (Meaning::Length, _) => length(&call.arguments[0][0], world.memory),
        (Meaning::Abort, _) => Err(Stop::Trapped),
        (Meaning::Divide { .. } | Meaning::SineAndCosine, _) => Ok(Answer::Unknown),
        (meaning @ (Meaning::Move | Meaning::Fill | Meaning::Compare), _) => {
            on_memory(meaning, call, module, world.memory)
        }
        _ if function.result == Kind::Quad => Ok(Answer::Unknown),
        _ => Ok(computed(function, call)),
    }
}
