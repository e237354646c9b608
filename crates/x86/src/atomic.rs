//! Atomic accesses. Loads and stores keep their order on x86, except that a load may pass an earlier store.

use crate::address;
use crate::features::{Feature, Features, Mode};
use crate::subtarget::Builder;
use crate::table::{isa, row};
use whyasm_codegen::graph::{Atomic, Scope, low_bits, op};
use whyasm_codegen::target::AtomicWay;
use whyasm_ir::{AtomicAction as Action, Ordering};
use whyasm_rules::{NodeId, Op, Ty, pass_rules};

pass_rules! {
    FENCE = required Select "x86.atomic.fence" "Only a sequentially consistent fence needs an instruction: it keeps later loads behind earlier stores.";
    SWAP = required Select "x86.atomic.swap" "An exchange with memory is always atomic, and is also the cheapest store that no later load can pass.";
    CHANGE = required Select "x86.atomic.change" "Where nothing reads the old value, the ordinary instruction takes the lock prefix.";
    ADD = required Select "x86.atomic.add" "One instruction adds and gives the old value. To subtract, it adds the negation.";
    COMPARE = required Select "x86.atomic.compare" "The expected value goes in rax, where the value that was found comes back.";
    BIT = optional Build "x86.atomic.bit" "Where one bit is changed and only its old value is read, one instruction does it with no loop."
        llvm "X86TargetLowering::emitBitTestAtomicRMWIntrinsic in Target/X86/X86ISelLowering.cpp";
    WIDE = required Select "x86.atomic.compare-pair" "A value of two registers is compared and swapped in four fixed ones.";
}

const CHANGES: [(Action, Op); 5] = [
    (Action::Add, isa::ADD_LOCKED),
    (Action::Sub, isa::SUB_LOCKED),
    (Action::And, isa::AND_LOCKED),
    (Action::Or, isa::OR_LOCKED),
    (Action::Xor, isa::XOR_LOCKED),
];

pub fn way(features: Features, spares_vectors: bool, atomic: Atomic, ty: Ty) -> AtomicWay {
    let is_total = atomic.ordering == Ordering::Sequential && atomic.scope != Scope::Thread;
    let (word, is_narrow) = (8 * u32::from(features.word_bytes()), features.is(Mode::Bits32));
    let swaps_pairs = if is_narrow { !features.has_table_register() } else { features.has(Feature::Cx16) };
    let moved_bits = if spares_vectors { word } else { 64 };
    match atomic.action {
        Action::Fence if is_total => AtomicWay::Instruction,
        Action::Fence => AtomicWay::Plain,
        Action::Load if ty.bits <= moved_bits => AtomicWay::Plain,
        Action::Store if ty.bits <= moved_bits && !is_total => AtomicWay::Plain,
        Action::CompareSwap if ty.bits == 2 * word && swaps_pairs => AtomicWay::Instruction,
        _ if ty.bits > word => AtomicWay::None,
        Action::Store | Action::Swap | Action::Add | Action::Sub | Action::CompareSwap => AtomicWay::Instruction,
        Action::And | Action::Or | Action::Xor if !atomic.is_read => AtomicWay::Instruction,
        _ => AtomicWay::None,
    }
}

pub fn select(cx: &mut Builder, id: NodeId) -> Option<NodeId> {
    let node = cx.graph[id].clone();
    let atomic = Atomic::unpack(node.payload);
    let &[memory, address, ref values @ ..] = &node.operands[..] else {
        return cx.fire_rule(&FENCE, id, |cx| cx.make(isa::MFENCE, Ty::MEMORY, 0, &node.operands));
    };
    let change = CHANGES.iter().find(|row| row.0 == atomic.action && !atomic.is_read);
    let (rule, opcode) = match (atomic.action, change) {
        (_, Some(&(_, opcode))) => (&CHANGE, opcode),
        (Action::Add | Action::Sub, _) => (&ADD, isa::XADD),
        (Action::CompareSwap, _) if values.len() == 2 => (&COMPARE, isa::CMPXCHG),
        (Action::CompareSwap, _) => (&WIDE, if atomic.bytes == 8 { isa::CMPXCHG8B } else { isa::CMPXCHG16B }),
        _ => (&SWAP, isa::XCHG_MEMORY),
    };
    cx.fire_rule(rule, id, |cx| {
        cx.remark(|| remark(opcode, atomic.action).to_owned());
        // Four fixed registers may leave only one for the address.
        let operand = if values.len() > 2 { address::in_register } else { address::operand };
        let mut operands = vec![operand(cx, Ty::int(8 * atomic.bytes), atomic.access.pack(), memory, address)];
        match *values {
            [expected, new] => operands.extend([new, expected]),
            [amount] if atomic.action == Action::Sub && change.is_none() => {
                let zero = cx.int(cx.graph[amount].ty, 0);
                operands
                    .push(cx.as_part(|| format!("the negation of {amount}"), |cx| cx.binary(op::SUB, zero, amount)));
            }
            _ => operands.extend(values),
        }
        cx.make(opcode, Ty::MEMORY, 0, &operands)
    })
}

/// `bit` has only the one set that is changed. Gives its old value, in its place, and memory afterwards.
pub fn change_bit(cx: &mut Builder, atomic: Atomic, [memory, address, bit]: [NodeId; 3]) -> Option<[NodeId; 2]> {
    let (ty, node) = (cx.graph[bit].ty, &cx.graph[bit]);
    let (opcode, does) = match atomic.action {
        Action::Or => (isa::BTS_LOCKED, "sets"),
        Action::And => (isa::BTR_LOCKED, "clears"),
        _ => (isa::BTC_LOCKED, "flips"),
    };
    let place = match (node.op, &node.operands[..]) {
        (op::SHL, &[one, place]) if cx.graph.constant(one) == Some(1) => place,
        _ => {
            let value = cx.graph.constant(bit)? as u64 & low_bits(ty.bits);
            cx.int(ty, value.is_power_of_two().then(|| value.ilog2())?.into())
        }
    };
    let is_whole = (16..=cx.pointer_type().bits).contains(&ty.bits);
    let attempt = (cx.attempt(&BIT, None))
        .guard("the value has from 16 bits to a register's", is_whole, || format!("it has {}", ty.bits))
        .remarking(|| format!("Only the one bit is read, so `lock {}` {does} it and leaves its old value in the carry flag, and `setb` takes that from there.", &row(opcode).mnemonic[..3]));
    let fired = cx.decide(attempt)?;
    // A number past the value's last bit would reach the memory after it.
    let within =
        cx.as_part(|| "the bit's number".to_owned(), |cx| cx.binary_with(op::AND, place, (ty.bits - 1).into()));
    let changed = cx.as_work_of(Some(fired), |cx| {
        let operand = address::operand(cx, ty, atomic.access.pack(), memory, address);
        cx.make(opcode, Ty::MEMORY, 0, &[operand, within])
    });
    let old = cx.intern(op::RESULT, Ty::BOOL, 0, &[changed]);
    let wide = cx.as_part(|| "the old bit as a number".to_owned(), |cx| cx.cast(op::ZEXT, ty, old));
    Some([cx.as_part(|| "the old bit in its place".to_owned(), |cx| cx.binary(op::SHL, wide, place)), changed])
}

fn remark(opcode: Op, action: Action) -> &'static str {
    match (opcode, action) {
        (isa::XCHG_MEMORY, Action::Store) => {
            "A later load could pass a plain store, which seq_cst forbids, but none can pass `xchg`."
        }
        (isa::XCHG_MEMORY, _) => "An exchange with memory is always atomic, so it needs no `lock`.",
        (isa::XADD, Action::Sub) => {
            "Only `xadd` also gives the old value, so the negation is added; `lock` makes it one step."
        }
        (isa::XADD, _) => "`xadd` also gives the old value, and `lock` keeps other processors from coming between.",
        (isa::CMPXCHG | isa::CMPXCHG8B | isa::CMPXCHG16B, _) => {
            "It stores only if memory still holds the expected value, and `lock` makes that one step."
        }
        _ => "Nothing needs the old value, so the ordinary instruction does it; `lock` makes it one step.",
    }
}
