//! Joins two instructions into one where their registers have turned out to suit.

use crate::code::{Cargo, Code, Item};
use crate::instruction::Instruction;
use crate::registers::pair_name;
use crate::subtarget::Context;
use crate::table::{self, Variant, isa};
use whyasm_rules::{Attempt, pass_rules};

pass_rules! {
    COMBINE = optional Finish "hexagon.combine" "Copies or constants for the two registers of a pair become one `combine`."
        llvm "HexagonCopyToCombine::combine in Target/Hexagon/HexagonCopyToCombine.cpp";
    pub POST_INCREMENT = optional Finish "hexagon.post-increment" "A load or a store advances its own address, where a small constant is added to that next."
        llvm "DAGCombiner::CombineToPostIndexedLoadStore in CodeGen/SelectionDAG/DAGCombiner.cpp";
}

/// How far apart the two may be.
const WINDOW: usize = 12;

pub fn run(cx: &mut Context, code: &mut Code) {
    for block in &mut code.blocks {
        let (items, mut kept) = (&mut block.insts, 0);
        for next in 0..items.len() {
            let (before, [item, ..]) = items.split_at_mut(next) else { break };
            let is_joined = match item.op() {
                isa::MOVE | isa::SET => join(cx, &mut before[..kept], item, combining, combined, &code.symbols),
                isa::ADD_I => join(cx, &mut before[..kept], item, advance, advancing, &code.symbols),
                _ => false,
            };
            if !is_joined && kept < next {
                items.swap(kept, next);
            }
            kept += usize::from(!is_joined);
        }
        items.truncate(kept);
    }
}

/// Moves `later` back into an earlier instruction, past those that it has nothing to do with.
fn join(
    cx: &mut Context,
    items: &mut [Item],
    later: &Item,
    attempt: fn(&Context, &Item, &Item) -> Attempt,
    merged: fn(&Instruction, &Instruction) -> Option<Instruction>,
    symbols: &[String],
) -> bool {
    let (needs, changes) = (later.needs(), later.changes());
    for earlier in items.iter_mut().rev().take(WINDOW) {
        if let Some(both) = merged(&earlier.instruction, &later.instruction) {
            let first = earlier.instruction;
            let attempt = attempt(cx, earlier, later)
                .saying(|| format!("`{}` and `{}` become one", first.text(symbols), later.instruction.text(symbols)));
            let known = earlier.decisions.len();
            let fires = earlier.decide(cx, attempt);
            if fires {
                // The round that an instruction works for stays the same.
                cx.journal.mute_remarks(&earlier.decisions[..if earlier.planned == 0 { known } else { 0 }]);
                cx.journal.mute_remarks(&later.decisions);
                earlier.instruction = both;
                earlier.cargo = None;
                earlier.decisions.extend_from_slice(&later.decisions);
            }
            return fires;
        } else if earlier.is_branch() || earlier.changes() & (needs | changes) != 0 || earlier.needs() & changes != 0 {
            break;
        }
    }
    false
}

fn combining(cx: &Context, first: &Item, second: &Item) -> Attempt {
    let (view, attempt) = (cx.view(), cx.attempt(&COMBINE));
    if !cx.journal.settings.explain {
        return attempt;
    }
    let pair = first.instruction.values[0] & !1;
    let words = if first.instruction.values[0] == pair { [first, second] } else { [second, first] };
    let [low, high] = words.map(|word| Cargo::of(view, word));
    // A word that tidying has given other work has another aim.
    let is_word = |cargo: &Cargo, is_high| Cargo::of_word(view, first.origin, is_high).aim == cargo.aim;
    if first.origin == second.origin && is_word(&low, false) && is_word(&high, true) {
        return match view.node_of(first.origin) {
            Some(_) => attempt.remarking(|| {
                format!("It makes a 64-bit pair, with {} in r{} and {} in r{pair}.", high.value, pair + 1, low.value)
            }),
            None => attempt.for_purpose(|| {
                let Cargo { value, aim } = Cargo::of_origin(view, first.origin);
                format!(
                    "Copies {value} to {} {aim}. It has 64 bits, and `combine` copies both words at once.",
                    pair_name(pair)
                )
            }),
        };
    }
    let first_aim = if high.aim == low.aim { String::new() } else { format!(" {},", high.aim) };
    let purpose =
        || format!("Puts {} in r{}{first_aim} and {} in r{pair} {}.", high.value, pair + 1, low.value, low.aim);
    attempt.for_purpose(purpose).remarking(|| "The two registers form a pair, so one `combine` sets both.".to_owned())
}

fn advance(cx: &Context, access: &Item, add: &Item) -> Attempt {
    let (sum, [address, _, step, ..]) = (cx.view().node_of(add.origin), add.instruction.values);
    let remark = || {
        let result = sum
            .filter(|&sum| cx.view().written_name(sum).is_some())
            .map(|sum| format!(", to give {sum}"))
            .unwrap_or_default();
        format!("The `++` then adds {step} to the address in r{address}{result}, which saves an `add`.")
    };
    // Where rounds overlap, the access's node has other instructions, which this does not concern.
    let attempt = if access.planned == 0 { Context::attempt_on } else { Context::attempt_for };
    attempt(cx, &POST_INCREMENT, access.origin).covering(sum).remarking(remark)
}

fn combined(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let is_neighbour = first.values[0] ^ second.values[0] == 1 && second.reads() & first.writes() == 0;
    let (low, high) =
        Some(if first.values[0] % 2 == 0 { (first, second) } else { (second, first) }).filter(|_| is_neighbour)?;
    let is_small = |set: &Instruction| set.symbol.is_none() && i8::try_from(set.values[1]).is_ok();
    // A constant that fits alone would need an extender in the pair.
    let is_cheap = |set: &Instruction| set.is_extended || is_small(set);
    let opcode = match (high.row.op, low.row.op) {
        (isa::MOVE, isa::MOVE) => isa::COMBINE,
        (isa::SET, isa::MOVE) if is_cheap(high) => isa::COMBINE_IR,
        (isa::MOVE, isa::SET) if is_cheap(low) => isa::COMBINE_RI,
        (isa::SET, isa::SET) if is_cheap(high) && is_small(low) => isa::COMBINE_II,
        (isa::SET, isa::SET) if is_small(high) && is_cheap(low) => isa::COMBINE_IU,
        _ => return None,
    };
    Some(Instruction::new(
        table::row(opcode),
        &[low.values[0], high.values[1], low.values[1]],
        high.symbol.or(low.symbol),
    ))
}

fn advancing(access: &Instruction, add: &Instruction) -> Option<Instruction> {
    let [address, source, step, ..] = add.values;
    let is_at_address =
        access.accesses_memory() && access.field(b's') == Some(address) && access.field(b'i') == Some(0);
    let uses_once =
        || access.operands().filter(|&operand| crate::instruction::units(operand) >> address & 1 == 1).count() == 1;
    if address != source || add.symbol.is_some() || !is_at_address || access.symbol.is_some() || !uses_once() {
        return None;
    }
    let row = access.row.variant(Variant::PostIncrement)?;
    let at =
        row.syntax.operands.iter().position(|operand| operand.range().is_some_and(|range| range.holds(step.into())))?;
    let mut values = access.values;
    values[at] = step;
    Some(Instruction::new(row, &values, None))
}
