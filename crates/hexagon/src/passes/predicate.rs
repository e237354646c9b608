//! Takes short blocks into the block that branches to them, as instructions with a condition of their own.

use crate::code::{Block, Cargo, Code, Item, Purpose};
use crate::instruction::{Condition, Instruction};
use crate::registers::FIRST_PREDICATE;
use crate::subtarget::Context;
use crate::table::{DIRECT, Variant, isa, row};
use whyasm_codegen::allocated::Liveness;
use whyasm_codegen::layout::{explain_skip, name_of};
use whyasm_codegen::loops::Loops;
use whyasm_codegen::mir::Edge;
use whyasm_rules::{Op, pass_rules};

pass_rules! {
    PREDICATE = optional Finish "hexagon.predicate" "The few instructions on one side of a branch run under its condition instead, or regardless if that does no harm."
        llvm "HexagonEarlyIfConversion::predicateBlockNB in Target/Hexagon/HexagonEarlyIfConv.cpp";
    CONDITION = required Finish "hexagon.predicate.condition" "An instruction that is taken out of its block gets the branch's predicate, unless it does no harm on the other side.";
    JOIN = required Finish "hexagon.blocks.join" "A block that is the only way on from another, and that nothing else leads to, is joined to it, so that their instructions can share packets.";
    RETURN = optional Finish "hexagon.return.repeat" "A return is repeated in the place of a jump to it.";
}

/// Up to this many instructions are taken in: what fills a packet or two.
const MAX_TAKEN: usize = 6;
const MAX_REPEATED: usize = 2;

struct Flow<'a> {
    code: &'a mut Code,
    live: Liveness,
    /// How many edges enter each block.
    entries: Vec<u32>,
    /// How many loops each block is in.
    depths: Vec<u32>,
}

pub fn run(cx: &mut Context, code: &mut Code) {
    if code.blocks.len() == 1 {
        return;
    }
    skip_empty_blocks(cx, code);
    let entries = entries(code);
    let mut flow = Flow { live: Liveness::of(code), depths: Loops::of_function(code).depth, code, entries };
    for head in (0..flow.entries.len()).rev() {
        let mut is_open = [true; 2];
        // A side is tried again only when it leads to another block.
        while let Some(side) = is_open.iter().position(|&is_open| is_open) {
            is_open[side] = flow.take_side(cx, head, side);
        }
        // A block that stays short may be taken in itself. Longer chains are joined from the front, in linear time.
        flow.take_next(cx, head, MAX_TAKEN);
    }
    for head in 0..flow.entries.len() {
        while flow.take_next(cx, head, usize::MAX) {}
    }
    for head in 0..flow.entries.len() {
        flow.repeat_return(cx, head);
    }
    drop_unreachable(code, &self::entries(code));
}

fn skip_empty_blocks(cx: &mut Context, code: &mut Code) {
    for head in (0..code.blocks.len()).rev() {
        for side in 0..code.blocks[head].successors.len() {
            let next = code.blocks[head].successors[side].block as usize;
            if let Some(beyond) = only_successor(&code.blocks[next])
                && next > head
                && code.blocks[next].insts.is_empty()
            {
                code.blocks[head].successors[side].block = beyond as u32;
            }
        }
    }
    let entries = entries(code);
    code.blocks.iter().zip(&entries).filter(|(_, count)| **count == 0).for_each(|(block, _)| explain_skip(cx, block));
    drop_unreachable(code, &entries);
}

/// Counts only edges from blocks that can be reached.
fn entries(code: &Code) -> Vec<u32> {
    let (mut entries, mut pending) = (vec![0; code.blocks.len()], Vec::with_capacity(code.blocks.len()));
    pending.push(0);
    while let Some(block) = pending.pop() {
        entries[block as usize] += 1;
        if entries[block as usize] == 1 {
            pending.extend(code.blocks[block as usize].successors.iter().map(|edge| edge.block));
        }
    }
    entries
}

fn drop_unreachable(code: &mut Code, entries: &[u32]) {
    let mut count = 0;
    let number = |&entered: &u32| {
        count += u32::from(entered > 0);
        count - 1
    };
    let numbers: Vec<u32> = entries.iter().map(number).collect();
    let mut entered = entries.iter();
    code.blocks.retain(|_| entered.next().is_some_and(|&count| count > 0));
    code.blocks
        .iter_mut()
        .flat_map(|block| &mut block.successors)
        .for_each(|edge| edge.block = numbers[edge.block as usize]);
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

fn only_successor(block: &Block) -> Option<usize> {
    if let [edge] = &block.successors[..] { Some(edge.block as usize) } else { None }
}

fn goes_back(block: &Block, number: usize) -> bool {
    only_successor(block).is_some_and(|next| next <= number)
}

/// What a reason calls a block.
fn title(cx: &Context, block: &Block) -> String {
    name_of(cx, block).map_or("a block that lowering added".to_owned(), |name| format!("%{name}"))
}

fn returns(block: &Block) -> bool {
    block.successors.is_empty() && block.insts.last().is_some_and(|last| matches!(last.op(), isa::RETURN | isa::JUMPR))
}

/// Says when an instruction from one side of a branch matters. `old` is what it was there.
fn explain_taking(cx: &mut Context, item: &mut Item, old: Op, branch: &Item, side: usize) {
    if !cx.journal.settings.explain {
        return;
    }
    let view = cx.view();
    let test = view.node_of(branch.origin).and_then(|branch| view.branch_condition(branch, side == 0));
    let mut attempt = cx.attempt(&CONDITION).remarking(|| match (test, item.op()) {
        _ if branch.purpose != Purpose::Plain => {
            "It is for the loop's next round, and does no harm after the last.".to_owned()
        }
        (None, op) if op == old => "It matters only on one side of a branch, but is harmless on the other.".to_owned(),
        (None, _) => "It runs only on one side of a branch, whose condition it has taken over.".to_owned(),
        (Some(test), op) if op == old => {
            format!("It matters only if {test}, but is harmless otherwise, so it does not wait for that test.")
        }
        (Some(test), isa::RETURN_IF | isa::JUMPR_IF) => {
            format!("It leaves only if {test}, which saves a jump to a separate exit.")
        }
        (Some(test), _) if old == isa::MOVE => {
            format!("It runs only if {test}, to save a branch; a conditional copy is an add of 0.")
        }
        (Some(test), _) => format!("It runs only if {test}, which saves a branch around it."),
    });
    // The allocator's own words would leave no room for the condition.
    if matches!(old, isa::MOVE | isa::SET) && view.aim_of(item.origin).is_some() {
        let to = item.instruction.field(b'd').unwrap_or_default();
        attempt = attempt.for_purpose(|| Cargo::of(view, item).brought_to(to));
    }
    item.decide(cx, attempt);
}

impl Flow<'_> {
    /// Takes in the block on one side of the branch at the end of `head`.
    fn take_side(&mut self, cx: &mut Context, head: usize, side: usize) -> bool {
        let Code { blocks, symbols, .. } = &mut *self.code;
        let fork = blocks[head].insts.last().filter(|last| last.is_fork());
        let (Some(branch), &[Edge { block: first, .. }, Edge { block: second, .. }]) =
            (fork, &blocks[head].successors[..])
        else {
            return false;
        };
        let (own, other) =
            if side == 0 { (first as usize, second as usize) } else { (second as usize, first as usize) };
        let (block, condition) = (
            &blocks[own],
            branch.instruction.condition().map(|(predicate, is_negated)| (predicate, is_negated ^ (side == 1))),
        );
        let is_return = returns(block) && condition.is_some();
        // What follows a loop would cost it time in every round. A return alone takes the place of the jump out.
        let is_lone_exit = is_return && block.insts.len() == 1 && other > head && !goes_back(&blocks[other], other);
        let is_dearer = self.depths[own] < self.depths[head] && !is_lone_exit;
        let is_free = self.entries[own] == 1 || is_return && block.insts.len() == 1;
        if !is_free
            || is_dearer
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
                _ if item.is_pure() && item.changes() & (self.live.before(other).word() | tested) == 0 => {
                    item.instruction
                }
                Some(condition) if item.changes() & tested == 0 && (item.purpose == Purpose::Plain) => {
                    conditional(&item.instruction, condition)?
                }
                _ => return None,
            };
            Some(Item { instruction, ..item.clone() })
        };
        let count = block.insts.len();
        let obstacle = block.insts.iter().take(MAX_TAKEN).find(|item| taken(item).is_none());
        let attempt = (cx.attempt(&PREDICATE))
            .guard(format_args!("the block has at most {MAX_TAKEN} instructions"), count <= MAX_TAKEN, || {
                format!("the block has {count} instructions, and at most {MAX_TAKEN} are taken in")
            })
            .guard("each can have a condition, or harms nothing without one", obstacle.is_none(), || match obstacle {
                Some(item) => format!(
                    "`{}` has no conditional form, and may not run on the other side",
                    item.instruction.text(symbols)
                ),
                None => "each can".to_owned(),
            });
        let attempt = attempt.saying(|| {
            format!("the instructions of {} run at the end of {} instead", title(cx, block), title(cx, &blocks[head]))
        });
        let with_old_form = |item: &Item| Some((taken(item)?, item.op()));
        let items: Vec<_> = block.insts.iter().take_while(|_| attempt.passed).filter_map(with_old_form).collect();
        let (next, block) = (only_successor(block), &mut blocks[head]);
        let Some(mut branch) = block.insts.pop() else { return false };
        let known = cx.journal.decision_count();
        if !branch.decide(cx, attempt) {
            block.insts.push(branch);
            return false;
        }
        let taking = known..cx.journal.decision_count();
        for (mut item, old) in items {
            item.decisions.extend(taking.clone());
            explain_taking(cx, &mut item, old, &branch, side);
            block.insts.push(item);
        }
        self.entries[own] -= 1;
        block.successors[side].block = next.unwrap_or(other) as u32;
        if block.successors[0].block == block.successors[1].block && condition.is_some() {
            self.entries[other] -= u32::from(next.is_some());
            block.successors.pop();
        } else {
            block.insts.push(branch);
        }
        if self.entries[own] == 0 {
            blocks[own] = Block::default();
        }
        true
    }

    /// Appends the one block that follows, if nothing else leads to it and it has at most `most` instructions beside
    /// its branch.
    fn take_next(&mut self, cx: &mut Context, head: usize, most: usize) -> bool {
        let blocks = &mut self.code.blocks;
        let Some(next) = only_successor(&blocks[head]) else { return false };
        let count = blocks[next].insts.len() - usize::from(blocks[next].insts.last().is_some_and(Item::is_fork));
        if self.entries[next] != 1 || next <= head || count > most {
            return false;
        }
        self.entries[next] = 0;
        let mut taken = std::mem::take(&mut blocks[next]);
        let reason = || {
            format!(
                "{} now always follows {}, and nothing else leads to it",
                title(cx, &taken),
                title(cx, &blocks[head])
            )
        };
        let attempt = cx.attempt(&JOIN).saying(reason);
        _ = match taken.insts.first_mut() {
            Some(first) => first.decide(cx, attempt),
            None => cx.decide(attempt).is_some(),
        };
        blocks[head].insts.append(&mut taken.insts);
        blocks[head].successors = taken.successors;
        true
    }

    fn repeat_return(&mut self, cx: &mut Context, head: usize) {
        let blocks = &mut self.code.blocks;
        let Some(next) = only_successor(&blocks[head]).map(|next| &blocks[next]) else { return };
        if returns(next) && next.insts.len() <= MAX_REPEATED {
            let reason =
                || format!("{} returns by itself, and need not go on to {}", title(cx, &blocks[head]), title(cx, next));
            let remark = || "The exit is repeated here, which saves a jump to the shared one.".to_owned();
            let (attempt, mut items) = (cx.attempt(&RETURN).saying(reason).remarking(remark), next.insts.clone());
            if items.last_mut().is_some_and(|last| last.decide(cx, attempt)) {
                blocks[head].insts.append(&mut items);
                blocks[head].successors.clear();
            }
        }
    }
}
