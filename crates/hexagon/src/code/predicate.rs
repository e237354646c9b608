//! Takes short blocks into the block that branches to them, as instructions with a condition of their own.

use super::{Block, Code, Item, Purpose};
use crate::instruction::{Condition, Instruction};
use crate::registers::{FIRST_PREDICATE, Units};
use crate::subtarget::Context;
use crate::table::{DIRECT, Variant, isa, row};
use whyasm_rules::pass_rules;

pass_rules! {
    PREDICATE = optional Finish "hexagon.predicate" "The few instructions on one side of a branch run under its condition instead, or regardless if that does no harm.";
    RETURN = optional Finish "hexagon.return.repeat" "A return is repeated in the place of a jump to it.";
}

/// Up to this many instructions are taken in: what fills a packet or two.
const MAX_TAKEN: usize = 6;
const MAX_REPEATED: usize = 2;

struct Flow<'a> {
    code: &'a mut Code,
    live: Vec<Units>,
    /// How many edges enter each block.
    entries: Vec<u32>,
}

pub fn run(cx: &mut Context, code: &mut Code) {
    if code.blocks.len() == 1 {
        return;
    }
    skip_empty_blocks(code);
    let entries = entries(code);
    let mut flow = Flow { live: code.liveness(), code, entries };
    for head in (0..flow.entries.len()).rev() {
        let mut is_open = [true; 2];
        // A side is tried again only when it leads to another block.
        while let Some(side) = is_open.iter().position(|&is_open| is_open) {
            is_open[side] = flow.take_side(cx, head, side);
        }
        // A block that stays short may be taken in itself. Longer chains are joined from the front, in linear time.
        flow.take_next(head, MAX_TAKEN);
    }
    for head in 0..flow.entries.len() {
        while flow.take_next(head, usize::MAX) {}
    }
    for head in 0..flow.entries.len() {
        flow.repeat_return(cx, head);
    }
    drop_unreachable(code);
}

fn skip_empty_blocks(code: &mut Code) {
    for head in (0..code.blocks.len()).rev() {
        for side in 0..code.blocks[head].successors.len() {
            let next = code.blocks[head].successors[side] as usize;
            if let (true, [], &[beyond]) =
                (next > head, &code.blocks[next].items[..], &code.blocks[next].successors[..])
            {
                code.blocks[head].successors[side] = beyond;
            }
        }
    }
    drop_unreachable(code);
}

/// Counts only edges from blocks that can be reached.
fn entries(code: &Code) -> Vec<u32> {
    let (mut entries, mut pending) = (vec![0; code.blocks.len()], vec![0]);
    while let Some(block) = pending.pop() {
        entries[block as usize] += 1;
        if entries[block as usize] == 1 {
            pending.extend(&code.blocks[block as usize].successors);
        }
    }
    entries
}

fn drop_unreachable(code: &mut Code) {
    let (entries, mut count) = (entries(code), 0);
    let number = |&entered: &u32| {
        count += u32::from(entered > 0);
        count - 1
    };
    let numbers: Vec<u32> = entries.iter().map(number).collect();
    let mut entered = entries.iter();
    code.blocks.retain(|_| entered.next().is_some_and(|&count| count > 0));
    code.blocks.iter_mut().flat_map(|block| &mut block.successors).for_each(|next| *next = numbers[*next as usize]);
}

/// The instruction with a condition, if the table has such a form.
fn conditional(instruction: &Instruction, (predicate, is_negated): Condition) -> Option<Instruction> {
    let [a, b, c, d, _] = instruction.values;
    let (conditional, c) = match instruction.row.op {
        isa::MOVE => (row(isa::ADD_I_IF), 0),
        isa::AND_I if c == 255 && instruction.symbol.is_none() => (row(isa::ZXTB_IF), 0),
        // A label may be too far for the conditional form.
        _ if instruction.row.has(DIRECT) || instruction.row.op == isa::CALLR => return None,
        _ => (instruction.row.variant(Variant::Conditional)?, c),
    };
    Some(Instruction { is_negated, ..Instruction::new(conditional, &[predicate, a, b, c, d], instruction.symbol) })
}

fn returns(block: &Block) -> bool {
    block.successors.is_empty() && block.items.last().is_some_and(|last| matches!(last.op(), isa::RETURN | isa::JUMPR))
}

impl Flow<'_> {
    /// Takes in the block on one side of the branch at the end of `head`.
    fn take_side(&mut self, cx: &mut Context, head: usize, side: usize) -> bool {
        let Code { blocks, symbols } = &mut *self.code;
        let (Some(branch), &[first, second]) = (&blocks[head].branch, &blocks[head].successors[..]) else {
            return false;
        };
        let (own, other) =
            if side == 0 { (first as usize, second as usize) } else { (second as usize, first as usize) };
        let (block, condition) = (
            &blocks[own],
            branch.instruction.condition().map(|(predicate, is_negated)| (predicate, is_negated ^ (side == 1))),
        );
        // A conditional return shares no packet with a jump, which would cost a loop a packet in every round.
        let is_return = returns(block) && condition.is_some() && other > head;
        let is_free = self.entries[own] == 1 || is_return && block.items.len() == 1;
        if !is_free
            || own == head
            || own == other
            || !is_return && block.successors.len() != 1
            || side == 1 && condition.is_none()
        {
            return false;
        }
        let tested = condition.map_or(0, |(predicate, _)| 1 << FIRST_PREDICATE << predicate);
        let taken = |item: &Item| {
            let instruction = match condition {
                _ if item.is_pure() && item.changes() & (self.live[other] | tested) == 0 => item.instruction,
                Some(condition) if item.changes() & tested == 0 && (item.purpose == Purpose::Plain) => {
                    conditional(&item.instruction, condition)?
                }
                _ => return None,
            };
            Some(Item { instruction, ..item.clone() })
        };
        let count = block.items.len();
        let obstacle = block.items.iter().take(MAX_TAKEN).find(|item| taken(item).is_none());
        let attempt = (cx.attempt(&PREDICATE))
            .guard(format_args!("the block has at most {MAX_TAKEN} instructions"), count <= MAX_TAKEN, || {
                format!("it has {count}")
            })
            .guard("each can have a condition, or harms nothing without one", obstacle.is_none(), || match obstacle {
                Some(item) => format!(
                    "`{}` has no conditional form, and may not run on the other side",
                    item.instruction.text(symbols)
                ),
                None => "each can".to_owned(),
            });
        let items: Vec<Item> = block.items.iter().take_while(|_| attempt.passed).filter_map(taken).collect();
        let (next, mut branch) = (block.successors.first().copied(), branch.clone());
        let known = branch.decisions.len();
        let fires = branch.decide(cx, attempt);
        let block = &mut blocks[head];
        block.items.extend(items.into_iter().filter(|_| fires).map(|mut item| {
            item.decisions.extend_from_slice(&branch.decisions[known..]);
            item
        }));
        block.branch = Some(branch);
        if fires {
            self.entries[own] -= 1;
            block.successors[side] = next.unwrap_or(other as u32);
            if block.successors[0] == block.successors[1] && condition.is_some() {
                self.entries[other] -= u32::from(next.is_some());
                block.successors.pop();
                block.branch = None;
            }
            if self.entries[own] == 0 {
                blocks[own] = Block::default();
            }
        }
        fires
    }

    /// Appends the one block that follows, if nothing else leads to it and it has at most `most` instructions.
    fn take_next(&mut self, head: usize, most: usize) -> bool {
        let blocks = &mut self.code.blocks;
        let &[next] = &blocks[head].successors[..] else { return false };
        let is_taken =
            self.entries[next as usize] == 1 && next as usize > head && blocks[next as usize].items.len() <= most;
        if is_taken {
            self.entries[next as usize] = 0;
            let Block { mut items, branch, successors } = std::mem::take(&mut blocks[next as usize]);
            blocks[head].items.append(&mut items);
            (blocks[head].branch, blocks[head].successors) = (branch, successors);
        }
        is_taken
    }

    fn repeat_return(&mut self, cx: &mut Context, head: usize) {
        let blocks = &mut self.code.blocks;
        let &[next] = &blocks[head].successors[..] else { return };
        if returns(&blocks[next as usize]) && blocks[next as usize].items.len() <= MAX_REPEATED {
            let mut items = blocks[next as usize].items.clone();
            if items.last_mut().is_some_and(|last| last.decide(cx, cx.attempt(&RETURN))) {
                blocks[head].items.append(&mut items);
                blocks[head].successors.clear();
            }
        }
    }
}
