//! Gives each branch its label, and adds the jumps that the layout asks for.

use crate::code::{Code, Item, Purpose};
use crate::instruction::{HINTING_VERSION, Instruction};
use crate::subtarget::Context;
use crate::table::{self, isa};
use itoa::Buffer;
use rustc_hash::FxHashMap;
use whyasm_codegen::layout::ir_block;
use whyasm_ir::InstKind;
use whyasm_rules::pass_rules;

pass_rules! {
    AIM = required Finish "hexagon.jump.conditional" "A conditional jump gets its label, and one that goes back is marked as likely where the core takes such hints.";
    FAR = required Finish "hexagon.label.far" "A label that may be too far for its instruction's field takes an extender, a word of its own with the high bits.";
}

/// The most that an instruction takes, with an extender.
const MAX_BYTES: usize = 8;

pub fn run(cx: &mut Context, code: &mut Code) {
    let first_label = code.symbols.len() as u32;
    cx.state.first_label = first_label;
    if code.layout.len() == 1 {
        return;
    }
    let (label, mut loop_starts) = (|place: usize| Some(first_label + place as u32), FxHashMap::default());
    for place in 0..code.layout.len() {
        explain_branch(cx, code, place);
        let placed = &mut code.layout[place];
        let (block, mut jump) = (&mut code.blocks[placed.block as usize], placed.jump.take());
        match block.insts.last_mut().filter(|last| last.is_fork()).zip(placed.branch.take()) {
            Some((&mut Item { purpose: Purpose::EndLoop(number), origin, .. }, (to, is_inverted))) => {
                // The end of a loop has no opposite.
                let start = if is_inverted { place + 1 } else { to };
                jump = if is_inverted { Some((to, origin)) } else { jump };
                loop_starts.insert(number, start);
                code.layout[start].has_label = true;
            }
            Some((Item { instruction, .. }, (to, is_inverted))) => {
                instruction.symbol = label(to);
                instruction.is_negated ^= is_inverted;
                instruction.is_likely = cx.target.core.version >= HINTING_VERSION && to <= place;
            }
            None => {}
        }
        let jumping = |(to, origin)| Item::new(Instruction::new(table::row(isa::JUMP), &[], label(to)), origin);
        block.insts.extend(jump.map(jumping));
    }
    let (mut number, mut digits) = (Buffer::new(), Buffer::new());
    let number = number.format(cx.number);
    code.symbols.extend(code.layout.iter().enumerate().map(|(place, placed)| match placed.has_label {
        true => [".LBB", number, "_", digits.format(place)].concat(),
        false => String::new(),
    }));

    let distances = Distances::of(code, first_label);
    for (place, placed) in code.layout.iter().enumerate() {
        for item in &mut code.blocks[placed.block as usize].insts {
            if let Purpose::Loop(number) = item.purpose {
                item.instruction.symbol = loop_starts.get(&number).and_then(|&start| label(start));
            }
            if let Some(distance) = distances.to_label(place, &item.instruction) {
                extend_if_far(cx, item, distance, &code.symbols);
            }
        }
    }
}

/// Says when the conditional jump at the end of a block is taken, and where it leads now that blocks have been merged.
fn explain_branch(cx: &mut Context, code: &mut Code, place: usize) {
    let Some((to, is_inverted)) = code.layout[place].branch.filter(|_| cx.journal.settings.explain) else { return };
    let (view, number) = (cx.view(), code.layout[place].block as usize);
    let target = ir_block(view, code, code.layout[to].block).and_then(|block| view.journal.ir.block(block));
    let Some(jump) = code.blocks[number].insts.last_mut().filter(|last| last.op() == isa::JUMP_IF) else { return };
    let Some(test) = view.node_of(jump.origin).and_then(|node| view.branch_condition(node, !is_inverted)) else {
        return;
    };
    let is_written =
        view.goal_of(jump.origin).is_some_and(|goal| matches!(view.journal.ir.kind(goal), InstKind::CondBr(..)));
    let attempt = match (cx.attempt(&AIM), target.filter(|_| is_written)) {
        (attempt, Some(target)) if to <= place => attempt
            .for_purpose(|| format!("The loop at {target} runs again if {test}, so this jumps back."))
            .captioned(|| format!("repeat {target} while {test}")),
        (attempt, Some(target)) => attempt
            .for_purpose(|| format!("Jumps to {target} if {test}."))
            .captioned(|| format!("go to {target} if {test}")),
        (attempt, None) => attempt.remarking(|| format!("It jumps if {test}.")),
    };
    jump.decide(cx, attempt);
}

/// It is decided now, since the instruction's packet may have no room for an extender later.
fn extend_if_far(cx: &mut Context, item: &mut Item, distance: usize, symbols: &[String]) {
    let instruction = item.instruction;
    let Some((_, reach)) = instruction.label_reach().map(|range| range.limits()) else { return };
    if distance as i64 > reach {
        let reason =
            || format!("`{}` reaches {reach} bytes, and its label may be {distance} away", instruction.text(symbols));
        let note = || format!("Its label may be over {reach} bytes away, so `##` adds a word for the distance.");
        item.decide(cx, cx.attempt(&FAR).saying(reason).noting(note));
        item.instruction.is_extended = true;
    }
}

/// How far apart blocks can be, before their instructions are in packets.
pub struct Distances {
    /// The most bytes that can come before each place, and before the end.
    starts: Vec<usize>,
    first_label: u32,
}

impl Distances {
    pub fn of(code: &Code, first_label: u32) -> Self {
        let mut end = 0;
        let ends = code.layout.iter().map(|placed| {
            end += MAX_BYTES * code.blocks[placed.block as usize].insts.len();
            end
        });
        Self { starts: [0].into_iter().chain(ends).collect(), first_label }
    }

    /// The most bytes between an instruction of the block in this place and its label.
    pub fn to_label(&self, place: usize, instruction: &Instruction) -> Option<usize> {
        let to = self.starts[instruction.symbol?.checked_sub(self.first_label)? as usize];
        Some(to.abs_diff(self.starts[place]).max(to.abs_diff(self.starts[place + 1])))
    }
}
