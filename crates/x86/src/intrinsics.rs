//! Turns `llvm.x86.*` intrinsics into instructions, as `intrinsics.table` says, and masked accesses likewise.

use crate::address;
use crate::condition::{self, Condition};
use crate::features::{Feature, Features};
use crate::subtarget::Builder;
use crate::table::{Place, Row, isa, row};
use whyasm_codegen::graph::{Access, Operands, Predicate, op};
use whyasm_codegen::mir::SlotKind;
use whyasm_codegen::target::Intrinsic;
use whyasm_ir::{Diagnostic, DiagnosticKind};
use whyasm_rules::{Kind, NodeId, Op, Ty, pass_rules};

pass_rules! {
    NAMED = required Build "x86.intrinsic" "An intrinsic of x86 names its instruction.";
    MASKED = optional Build "x86.masked" "AVX loads or stores the lanes that a mask chooses, and does not touch the others.";
    GATHER = optional Build "x86.masked.gather" "AVX2 loads each lane that a mask chooses from an address of its own.";
}

/// For indices of 32 bits and of 64, each for integers and then floats of 32 bits and of 64.
pub const GATHERS: [Op; 8] = {
    use isa::*;
    [VPGATHERDD, VPGATHERDQ, VGATHERDPS, VGATHERDPD, VPGATHERQD, VPGATHERQQ, VGATHERQPS, VGATHERQPD]
};

const EXTENSIONS: [&str; 12] =
    ["sse", "sse2", "sse3", "ssse3", "sse41", "sse42", "avx", "avx2", "fma", "xop", "aesni", "bmi"];

/// One stem's entry in the table.
struct Entry {
    stem: &'static str,
    /// The first that the target has is taken.
    choices: &'static [Op],
    way: &'static str,
}

/// In the order of their stems.
static ENTRIES: &[Entry] = include!(concat!(env!("OUT_DIR"), "/intrinsics.rs"));

/// Each shift by a vector's amount, with the one that has its amount in the instruction.
const SHIFTS: [(Op, Op); 8] = [
    (isa::PSLLW, isa::PSLLW_IMM),
    (isa::PSLLD, isa::PSLLD_IMM),
    (isa::PSLLQ, isa::PSLLQ_IMM),
    (isa::PSRLW, isa::PSRLW_IMM),
    (isa::PSRLD, isa::PSRLD_IMM),
    (isa::PSRLQ, isa::PSRLQ_IMM),
    (isa::PSRAW, isa::PSRAW_IMM),
    (isa::PSRAD, isa::PSRAD_IMM),
];

/// Those that an intrinsic names.
pub fn instructions() -> impl Iterator<Item = Op> {
    ENTRIES.iter().flat_map(|entry| entry.choices).copied()
}

fn stem(name: &str) -> String {
    let is_kept = |word: &&str| !EXTENSIONS.contains(word) && word.parse::<u32>().is_err();
    name.split('.').filter(is_kept).collect()
}

pub fn lower(features: Features, cx: &mut Builder, mut call: Intrinsic) -> Option<Result<Vec<NodeId>, Diagnostic>> {
    let name = match call.name {
        "masked.load" | "masked.store" => return masked(features, cx, call).map(Ok),
        "masked.gather" => return masked_gather(features, cx, &call).map(Ok),
        "returnaddress" | "addressofreturnaddress" | "frameaddress" => {
            return in_frame(cx, &call).map(|value| Ok(vec![value]));
        }
        "readcyclecounter" => "rdtsc",
        "debugtrap" => "int3",
        other => other.strip_prefix("x86.")?,
    };
    let wanted = stem(name);
    let entry = &ENTRIES[ENTRIES.binary_search_by_key(&wanted.as_str(), |entry| entry.stem).ok()?];
    let types: Vec<Ty> =
        call.arguments.iter().map(|&value| cx.graph[value].ty).chain(call.results.iter().copied()).collect();
    let widest = types.iter().map(|ty| ty.size()).max().unwrap_or(0);
    // Those of MMX and AVX-512 have the same stems.
    if widest > 256 || types.iter().any(|ty| ty.is_vector() && ty.size() < 128) {
        return None;
    }
    let is_avx_predicate =
        wanted.starts_with("cmp") && call.arguments.last().is_some_and(|&last| cx.graph.constant(last) > Some(7));
    let lacked = |&op: &Op| {
        let needed = [row(op).feature(widest > 128), (widest > 128 || is_avx_predicate).then_some(Feature::Avx)];
        needed.into_iter().flatten().find(|&feature| !features.has(feature))
    };
    let Some(&op) = entry.choices.iter().find(|op| lacked(op).is_none()) else {
        let message = format!("`llvm.{}` needs {}", call.name, lacked(entry.choices.last()?)?.title());
        return Some(Err(Diagnostic::new(DiagnosticKind::Target, message)));
    };
    let fired = cx.decide(
        cx.attempt(&NAMED, None).remarking(|| format!("The intrinsic stands for x86's `{}`.", row(op).mnemonic)),
    );
    let values = cx.as_work_of(fired, |cx| match entry.way {
        "shift" => shift(cx, op, &mut call),
        "carry" => with_carry(cx, op, &call),
        "pair" => pair(cx, op, &mut call),
        "gather" => gather(cx, op, &call),
        way => by_table(cx, op, way, &mut call),
    });
    Some(values.ok_or_else(|| {
        Diagnostic::new(DiagnosticKind::Invalid, format!("`llvm.{}` does not take these operands", call.name))
    }))
}

fn fits(cx: &Builder, place: Place, ty: Ty) -> bool {
    match place {
        Place::Memory => ty == cx.pointer_type(),
        Place::Xmm => ty.is_vector() && ty.size() == 128,
        _ if place.is_vector() => ty.is_vector() && matches!(ty.size(), 128 | 256),
        _ => ty == Ty::int(ty.bits) && (8..=cx.pointer_type().bits).contains(&ty.bits) && ty.bits.is_power_of_two(),
    }
}

fn unaligned(cx: &mut Builder, ty: Ty, memory: NodeId, address: NodeId) -> NodeId {
    address::operand(cx, ty, Access::plain(1, 0).pack(), memory, address)
}

/// An instruction on these arguments. If it is an effect, the call's memory moves on.
fn instruction(
    cx: &mut Builder,
    op: Op,
    ty: Ty,
    immediate: i64,
    arguments: &[NodeId],
    call: &mut Intrinsic,
) -> Option<NodeId> {
    let (row, mut given): (&Row, _) = (row(op), arguments.iter().copied());
    let moved =
        arguments.iter().map(|&value| cx.graph[value].ty).chain([ty]).rfind(|ty| ty.is_vector()).unwrap_or(Ty::int(8));
    let mut operands = Operands::new();
    for spec in row.operands {
        let value = if spec.place == Place::State {
            *call.memory
        } else {
            given.next().filter(|&value| fits(cx, spec.place, cx.graph[value].ty))?
        };
        operands.push(if spec.place == Place::Memory { unaligned(cx, moved, *call.memory, value) } else { value });
    }
    let ty = match row.results[0].place {
        _ if given.next().is_some() => return None,
        Place::State => Ty::MEMORY,
        Place::Flags => Ty::FLAGS,
        place => Some(ty).filter(|&ty| fits(cx, place, ty))?,
    };
    let node = cx.make(op, ty, immediate, &operands);
    if ty == Ty::MEMORY {
        *call.memory = node;
    }
    Some(node)
}

fn by_table(cx: &mut Builder, op: Op, way: &str, call: &mut Intrinsic) -> Option<Vec<NodeId>> {
    let (mut arguments, ty) = (call.arguments, call.results.first().copied().unwrap_or(Ty::NOTHING));
    let immediate = match row(op).payload {
        Some(Kind::Int) => cx.graph.constant(*arguments.split_off_last()?)? & 255,
        _ => 0,
    };
    let order = way.split_whitespace().filter_map(|word| word.parse::<usize>().ok());
    let ordered: Operands = order.map(|index| arguments.get(index).copied()).collect::<Option<_>>()?;
    let node = instruction(cx, op, ty, immediate, if ordered.is_empty() { arguments } else { &ordered }, call)?;
    let mut conditions =
        way.split_whitespace().filter_map(|word| condition::WORDS.iter().position(|known| *known == word)).peekable();
    if conditions.peek().is_none() {
        return Some(Vec::from_iter(cx.graph[node].ty.is_value().then_some(node)));
    }
    let flags = if cx.graph[node].ty == Ty::FLAGS { node } else { cx.intern(op::FLAGS, Ty::FLAGS, 0, &[node]) };
    let is_negated = way.ends_with("not");
    let set = |code: usize| if is_negated { Condition(code as u8).inverse() } else { Condition(code as u8) };
    let bits: Operands = conditions.map(|code| cx.make(isa::SET, Ty::BOOL, set(code).0.into(), &[flags])).collect();
    let holds = bits.into_iter().reduce(|a, b| cx.binary(if is_negated { op::OR } else { op::AND }, a, b))?;
    Some(vec![cx.cast(op::ZEXT, Ty::int(32), holds)])
}

/// The amount goes in the instruction if it is a constant, and in a vector if not.
fn shift(cx: &mut Builder, op: Op, call: &mut Intrinsic) -> Option<Vec<NodeId>> {
    let (&[lanes, amount], &[ty]) = (call.arguments, call.results) else { return None };
    let node = match cx.graph.constant(amount) {
        _ if cx.graph[amount].ty != Ty::int(32) => return None,
        Some(bits) => {
            let &(_, by_constant) = SHIFTS.iter().find(|pair| pair.0 == op)?;
            instruction(cx, by_constant, ty, (bits as u32).min(255).into(), &[lanes], call)
        }
        None => {
            let vector = cx.make(isa::MOVD, Ty::int(32).with_lanes(4), 0, &[amount]);
            instruction(cx, op, ty, 0, &[lanes, vector], call)
        }
    };
    Some(vec![node?])
}

fn with_carry(cx: &mut Builder, op: Op, call: &Intrinsic) -> Option<Vec<NodeId>> {
    let (&[carry, a, b], &[byte, ty]) = (call.arguments, call.results) else { return None };
    let [out, sum] = if op == isa::ADC { [op::CARRY, op::ADDC] } else { [op::BORROW, op::SUBC] };
    let operands = [a, b, cx.compare_with(Predicate::NE, carry, 0)];
    let carried = cx.make(out, Ty::BOOL, 0, &operands);
    Some(vec![cx.cast(op::ZEXT, byte, carried), cx.make(sum, ty, 0, &operands)])
}

/// An effect with a result in edx and eax.
fn pair(cx: &mut Builder, op: Op, call: &mut Intrinsic) -> Option<Vec<NodeId>> {
    let effect = instruction(cx, op, Ty::NOTHING, 0, call.arguments, call)?;
    let [low, high] = [0, 1].map(|index| {
        let word = cx.intern(op::RESULT, Ty::int(32), index, &[effect]);
        cx.cast(op::ZEXT, Ty::int(64), word)
    });
    let raised = cx.binary_with(op::SHL, high, 32);
    Some(vec![cx.binary(op::OR, low, raised)])
}

fn gather(cx: &mut Builder, op: Op, call: &Intrinsic) -> Option<Vec<NodeId>> {
    let (&[old, base, indices, mask, scale], &[ty]) = (call.arguments, call.results) else { return None };
    let scale = cx.graph.constant(scale).filter(|scale| matches!(scale, 1 | 2 | 4 | 8))?;
    let is_right =
        [old, mask].iter().all(|&value| cx.graph[value].ty.size() == ty.size() && cx.graph[value].ty.is_vector())
            && fits(cx, Place::Vector, ty)
            && fits(cx, Place::Vector, cx.graph[indices].ty)
            && fits(cx, Place::Memory, cx.graph[base].ty);
    let operand = address::scattered(cx, *call.memory, base, indices, scale);
    let role = || "each lane that the mask chooses, loaded from an address of its own".to_owned();
    is_right.then(|| vec![cx.as_part(role, |cx| cx.make(op, ty, 0, &[old, operand, mask]))])
}

/// The return address lies just below the arguments, and the saved frame pointer below that.
fn in_frame(cx: &mut Builder, call: &Intrinsic) -> Option<NodeId> {
    let word = cx.pointer_type();
    let depth = call
        .arguments
        .first()
        .map_or(Some(0), |&depth| cx.graph.constant(depth))
        .filter(|depth| (0..256).contains(depth))?;
    let (arguments, access) = (cx.stack_slot(SlotKind::Incoming(0), 0, 1), cx.stack_access(word.bytes().into()));
    let mut frame = cx.binary_with(op::ADD, arguments, -2 * i64::from(word.bytes()));
    if depth > 0 || call.name == "frameaddress" {
        address::growing(cx, *call.memory);
    }
    for _ in 0..depth {
        frame = cx.load(word, access, *call.memory, frame, 0);
    }
    Some(match call.name {
        "frameaddress" => frame,
        "returnaddress" => cx.load(word, access, *call.memory, frame, word.bytes().into()),
        _ => cx.offset(frame, word.bytes().into()),
    })
}

fn masked(features: Features, cx: &mut Builder, mut call: Intrinsic) -> Option<Vec<NodeId>> {
    let (forms, address, mask, value) = match (call.name, call.arguments) {
        ("masked.load", &[address, mask, others]) => {
            ([isa::VMASKMOVPS_LOAD, isa::VMASKMOVPD_LOAD], address, mask, others)
        }
        ("masked.store", &[value, address, mask]) => {
            ([isa::VMASKMOVPS_STORE, isa::VMASKMOVPD_STORE], address, mask, value)
        }
        _ => return None,
    };
    let ty = cx.graph[value].ty;
    let attempt = (features.require(cx.attempt(&MASKED, None), Feature::Avx, "vmaskmov"))
        .guard("the lanes have 32 or 64 bits", matches!(ty.bits, 32 | 64), || format!("they have {}", ty.bits))
        .guard("the vector fills a register", matches!(ty.size(), 128 | 256), || format!("it has {} bits", ty.size()));
    let fired = cx.decide(attempt)?;
    cx.as_work_of(Some(fired), |cx| {
        let (op, wide) = (forms[usize::from(ty.bits == 64)], cx.cast(op::SEXT, ty.as_int(), mask));
        if call.name == "masked.store" {
            instruction(cx, op, ty, 0, &[address, wide, value], &mut call).map(|_| Vec::new())
        } else {
            let is_cleared = cx.graph.constant(value) == Some(0) || cx.graph.is_undefined(value);
            let loaded = instruction(cx, op, ty, 0, &[wide, address], &mut call);
            loaded.map(|loaded| vec![if is_cleared { loaded } else { cx.choose(mask, loaded, value) }])
        }
    })
}

/// A vector of addresses as one base, a vector of indices, and their scale.
fn as_indices(cx: &mut Builder, addresses: NodeId) -> (NodeId, NodeId, i64) {
    let node = cx.graph[addresses].clone();
    let (base, offsets) = match (node.op, &node.operands[..]) {
        (op::ADD, &[base, offsets]) if cx.is_splat(base, 0) => (cx.splatted(base), offsets),
        _ => (cx.int(node.ty.lane(), 0), addresses),
    };
    let (indices, scale) = match (cx.graph[offsets].op, &cx.graph[offsets].operands[..]) {
        (op::SHL, &[indices, by]) if let Some(by @ 1..=3) = cx.graph.constant(by) => (indices, 1 << by),
        _ => (offsets, 1),
    };
    let is_widened = matches!(cx.graph[indices].op, op::SEXT | op::ZEXT) && cx.graph.known(indices).sign_bits > 32;
    (base, if is_widened { cx.resize(op::SEXT, 32, indices) } else { indices }, scale)
}

fn masked_gather(features: Features, cx: &mut Builder, call: &Intrinsic) -> Option<Vec<NodeId>> {
    let &[addresses, mask, others] = call.arguments else { return None };
    let (ty, (base, indices, scale)) = (cx.graph[others].ty, as_indices(cx, addresses));
    let index = cx.graph[indices].ty;
    let fills = |ty: Ty| matches!(ty.size(), 128 | 256);
    let attempt = (features.require(cx.attempt(&GATHER, None), Feature::Avx2, "a gather"))
        .guard("the lanes have 32 or 64 bits", matches!(ty.bits, 32 | 64), || format!("they have {}", ty.bits))
        .guard("the values and the indices each fill a register", fills(ty) && fills(index), || {
            format!("they have {} bits and {}", ty.size(), index.size())
        })
        .remarking(|| {
            "AVX2 loads each chosen lane from its own address in one instruction, which uses up its mask.".to_owned()
        });
    let fired = cx.decide(attempt)?;
    Some(vec![cx.as_work_of(Some(fired), |cx| {
        let op =
            GATHERS[4 * usize::from(index.bits == 64) + 2 * usize::from(ty.is_float()) + usize::from(ty.bits == 64)];
        // Lanes that are merged with what a register held would wait for that.
        let others = if cx.graph.is_undefined(others) { cx.int(ty, 0) } else { others };
        let (mask, operand) =
            (cx.cast(op::SEXT, ty.as_int(), mask), address::scattered(cx, *call.memory, base, indices, scale));
        cx.make(op, ty, 0, &[others, operand, mask])
    })])
}
