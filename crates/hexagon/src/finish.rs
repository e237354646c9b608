//! From allocated machine IR to packets in their places, and from those to text.

use crate::code::frame::{Frame, RECORD_BYTES};
use crate::code::{Block, Code, Item, Purpose};
use crate::instruction::{HINTING_VERSION, Instruction};
use crate::packet::{Assembled, Assembler, Packet, Place, encode, size_comment};
use crate::schedule::packets::Bundle;
use crate::schedule::{new_jump, packets};
use crate::subtarget::Context;
use crate::table::{self, ALONE, isa};
use smallvec::SmallVec;
use whyasm_codegen::emit::plain_inst;
use whyasm_codegen::layout::lay_out;
use whyasm_codegen::listing::Listing;
use whyasm_codegen::mir::Placed;
use whyasm_codegen::mir::{self, Opcode};

/// The most that an instruction takes, with an extender.
const MAX_BYTES: usize = 8;

#[derive(Debug, Default)]
pub struct Finished {
    pub frame: Frame,
    symbols: Vec<String>,
    /// For each block, its label if it needs one, and its packets.
    blocks: Vec<(Option<u32>, Vec<Bundle>)>,
    packets: Vec<Assembled>,
    words: Vec<SmallVec<[u32; 4]>>,
}

/// Fails only where a packet is illegal, which is a fault of the scheduler's.
pub fn finish(cx: &mut Context) -> Result<Finished, String> {
    let (code, version) = (std::mem::take(&mut cx.state.code), cx.target.core.version);
    let frame = std::mem::take(&mut cx.state.finished.frame);
    let (placed, live) = (lay_out(cx, &outline(&code)), code.liveness());
    let Code { mut blocks, mut symbols } = code;
    let first_label = symbols.len() as u32;
    symbols.extend((0..placed.len()).map(|place| format!(".LBB{}_{place}", cx.number)));
    let live: Vec<_> = placed.iter().map(|placed| blocks[placed.block as usize].live_out(&live)).collect();
    let mut linear = Linear::new(&placed, &mut blocks, first_label, version >= HINTING_VERSION);
    linear.reach_labels();

    let mut finished = Finished { frame, symbols, ..Finished::default() };
    let mut starts = Vec::with_capacity(placed.len());
    for (place, live) in live.into_iter().enumerate() {
        let (items, loop_end) = (std::mem::take(&mut linear.items[place]), linear.loop_ends[place].take());
        let distance = items.last().and_then(|last| linear.distance(place, &last.instruction)).unwrap_or(usize::MAX);
        let (body, rest) = match loop_end.as_ref().map(|(at, _)| *at) {
            Some(at) => (items[..at].to_vec(), items[at..].to_vec()),
            None => (items, Vec::new()),
        };
        let mut bundles = packets::run(cx, body, version, &finished.symbols);
        new_jump::run(cx, &mut bundles, live, distance, version, &finished.symbols);
        let last_of_loop = loop_end.map(|(_, nop)| end_loop(&mut bundles, nop));
        bundles.extend(rest.into_iter().map(|jump| Bundle::from_elem(jump, 1)));
        starts.push(finished.packets.len());
        for (index, bundle) in bundles.iter_mut().enumerate() {
            finished.packets.push(assemble(cx, bundle, last_of_loop == Some(index), version, &finished.symbols)?);
        }
        finished.blocks.push((linear.has_label[place].then_some(first_label + place as u32), bundles));
    }
    let place = |symbol: u32| {
        symbol.checked_sub(first_label).map_or(Place::Outside, |place| Place::Packet(starts[place as usize]))
    };
    finished.words = encode(&mut finished.packets, place).map_err(|_| "a branch cannot reach its label")?;
    Ok(finished)
}

/// The blocks as the shared layout needs them: their edges, and whether they are empty.
fn outline(code: &Code) -> mir::Function {
    let outlined = |block: &Block| {
        let last = block.branch.as_ref().or(block.items.last());
        let insts = last.map(|last| plain_inst(Opcode::Target(0), [], last.origin)).into_iter().collect();
        let successors = block.successors.iter().map(|&block| mir::Edge { block, args: Vec::new() }).collect();
        mir::Block { insts, successors, ..mir::Block::default() }
    };
    mir::Function { blocks: code.blocks.iter().map(outlined).collect(), ..mir::Function::default() }
}

/// The blocks in their places, with their jumps.
struct Linear {
    items: Vec<Vec<Item>>,
    /// How many of a block's items come before the end of a loop, and a `nop` that can carry its mark.
    loop_ends: Vec<Option<(usize, Item)>>,
    has_label: Vec<bool>,
    /// The most bytes that can come before each block, and before the end.
    starts: Vec<usize>,
    first_label: u32,
}

impl Linear {
    fn new(placed: &[Placed], blocks: &mut [Block], first_label: u32, has_hints: bool) -> Self {
        let mut has_label = vec![false; placed.len()];
        let mut label = |place: usize| {
            has_label[place] = true;
            Some(first_label + place as u32)
        };
        let (mut all, mut loop_ends, mut loop_starts, mut starts) =
            (Vec::new(), Vec::new(), rustc_hash::FxHashMap::default(), vec![0]);
        for (place, placed) in placed.iter().enumerate() {
            let Block { mut items, branch, .. } = std::mem::take(&mut blocks[placed.block as usize]);
            let (mut jump, mut loop_end) = (placed.jump, None);
            match branch.zip(placed.branch) {
                Some((end @ Item { purpose: Purpose::EndLoop(number), .. }, (to, is_inverted))) => {
                    // The end of a loop has no opposite.
                    loop_starts.insert(number, label(if is_inverted { place + 1 } else { to }));
                    jump = if is_inverted { Some((to, end.origin)) } else { jump };
                    loop_end = Some((items.len(), end));
                }
                Some((mut branch, (to, is_inverted))) => {
                    let is_negated = branch.instruction.is_negated ^ is_inverted;
                    let is_likely = has_hints && to <= place;
                    branch.instruction = Instruction { symbol: label(to), is_negated, is_likely, ..branch.instruction };
                    items.push(branch);
                }
                None => {}
            }
            items.extend(
                jump.map(|(to, origin)| Item::new(Instruction::new(table::row(isa::JUMP), &[], label(to)), origin)),
            );
            starts.push(starts[place] + MAX_BYTES * (items.len() + usize::from(loop_end.is_some())));
            all.push(items);
            loop_ends.push(loop_end);
        }
        for item in all.iter_mut().flatten() {
            if let Purpose::Loop(number) = item.purpose {
                item.instruction.symbol = loop_starts.get(&number).copied().flatten();
            }
        }
        Self { items: all, loop_ends, has_label, starts, first_label }
    }

    /// The most bytes between an instruction of a block and its label.
    fn distance(&self, place: usize, instruction: &Instruction) -> Option<usize> {
        let to = self.starts[instruction.symbol?.checked_sub(self.first_label)? as usize];
        Some(to.abs_diff(self.starts[place]).max(to.abs_diff(self.starts[place + 1])))
    }

    /// Gives an extender to each branch that may need one, since its packet may have no room for that later.
    fn reach_labels(&mut self) {
        for place in 0..self.items.len() {
            for index in 0..self.items[place].len() {
                let instruction = self.items[place][index].instruction;
                let reach =
                    instruction.row.syntax.extendable.and_then(|at| instruction.row.syntax.operands[at].range());
                let is_far = self
                    .distance(place, &instruction)
                    .zip(reach)
                    .is_some_and(|(distance, reach)| distance as i64 > reach.limits().1);
                self.items[place][index].instruction.is_extended |= is_far;
            }
        }
    }
}

/// Gives the index of the packet that ends the loop, which may hold no branch.
fn end_loop(bundles: &mut Vec<Bundle>, nop: Item) -> usize {
    let is_in_the_way = |item: &Item| item.is_branch() || item.instruction.row.has(ALONE);
    match bundles.last_mut().filter(|last| !last.iter().any(is_in_the_way)).and_then(|last| last.last_mut()) {
        Some(last) => last.decisions.extend(nop.decisions),
        None => bundles.push(Bundle::from_elem(nop, 1)),
    }
    bundles.len() - 1
}

fn assemble(
    cx: &mut Context,
    bundle: &mut Bundle,
    ends_loop: bool,
    version: u8,
    symbols: &[String],
) -> Result<Assembled, String> {
    let instructions = bundle.iter().map(|item| item.instruction).collect();
    let (packet, explain) =
        (Packet { instructions, ends_loops: ends_loop.into(), keeps_memory_order: false }, cx.journal.settings.explain);
    let mut decide = |attempt, [first, second]: [usize; 2]| {
        let before = cx.journal.decision_count();
        let fires = bundle[first].decide(cx, attempt);
        bundle[second].decisions.extend(before..cx.journal.decision_count());
        fires
    };
    packet
        .assemble(&mut Assembler { version, symbols, explain, decide: &mut decide })
        .map_err(|fault| format!("a packet is illegal: {}", fault.message))
}

impl Finished {
    pub fn with_first_decision(mut self, decision: Option<u32>) -> Self {
        let first = self.blocks.iter_mut().flat_map(|(_, bundles)| bundles).flatten().next();
        first.into_iter().for_each(|item| item.decisions.extend(decision));
        self
    }

    pub fn print(&self, listing: &mut Listing) {
        if listing.unwinds && self.frame.exists() {
            listing.join(&["\t.cfi_def_cfa r30, 8"]);
            let saved = self.frame.saved.iter().flat_map(|&(low, _)| [low + 1, low]);
            for (register, below) in [31, 30].into_iter().chain(saved).zip((1..).map(|count| count * RECORD_BYTES / 2))
            {
                listing.line(format_args!("\t.cfi_offset r{register}, -{below}"));
            }
        }
        let (mut packets, mut text) = (self.packets.iter().zip(&self.words), String::new());
        for (place, (label, bundles)) in self.blocks.iter().enumerate() {
            match label {
                Some(label) => listing.join(&[&self.symbols[*label as usize], ":"]),
                None => listing.join(&["// %bb.", itoa::Buffer::new().format(place), ":"]),
            }
            for (bundle, (packet, words)) in bundles.iter().zip(&mut packets) {
                listing.join(&["\t{"]);
                for item in bundle {
                    text.clear();
                    text.push('\t');
                    item.instruction.write(&self.symbols, &mut text);
                    listing.instruction(&text, item.instruction.row.description, item.origin);
                    listing.remark(&item.decisions);
                }
                listing.illustrate(bundle.len(), || packet.picture(words, &self.symbols));
                listing.join(&[&packet.closing(words)]);
            }
        }
        listing.join(&[&size_comment(&self.packets)]);
    }
}
