//! Live ranges and pressure, with what the allocator made of them.

use crate::mir::{Function, Operand, RegisterFile, VReg};
use crate::regalloc::{Bank, Cause, Event};
use crate::view::View;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::rc::Rc;
use whyasm_ir::Arrange;
use whyasm_rules::picture::{LiveRange, LiveRanges, Picture};

const MAX_VALUES: usize = 40;

/// A picture of each bank, and the one that shows each value.
pub(crate) fn live_ranges(
    cx: View,
    banks: Vec<Bank>,
    (function, file): (&Function, &RegisterFile),
    events: &[Event],
) -> (Vec<Rc<Picture>>, FxHashMap<VReg, Rc<Picture>>) {
    let is_spill = |event: &&Event| matches!(event.cause, Cause::SpillPressure { .. } | Cause::SpillClobber);
    let spilled: FxHashSet<VReg> = events.iter().filter(is_spill).map(|event| event.vreg).collect();
    // The first to name a value makes it, or for one that a block takes, finds it where the block has it.
    let mut registers = FxHashMap::default();
    for operand in function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands).rev() {
        if let Operand::Reg(value) = operand {
            registers.insert(value.vreg, value.reg);
        }
    }
    let (mut pictures, mut showing) = (Vec::new(), FxHashMap::default());
    for Bank { capacity, pressure, calls, mut values, clashes } in banks {
        let members: Vec<VReg> = values.iter().map(|(value, _)| *value).collect();
        let classes = members.iter().map(|value| &file.classes[usize::from(function.vregs[value.index()].class)]);
        let first_unit = classes.clone().next().and_then(|class| class.order.first());
        // The capacity counts single registers, so a bank is named after those even if it holds only pairs.
        let single = file
            .classes
            .iter()
            .find(|class| first_unit.is_some_and(|unit| class.width == 1 && class.order.contains(unit)));
        let bank = single.or(classes.min_by_key(|class| class.width)).map_or("", |class| class.name).to_owned();
        let length = |spans: &[(u32, u32)]| spans.iter().map(|(first, last)| last - first).sum::<u32>();
        values.arrange_by_key(|(value, spans)| (!spilled.contains(value), Reverse(length(spans))));
        values.truncate(MAX_VALUES);
        values.arrange_by_key(|(value, spans)| (spans.first().copied().map(|span| span.0), *value));
        let order: Vec<VReg> = values.iter().map(|(value, _)| *value).collect();
        let range = |(value, spans): (VReg, _)| LiveRange {
            name: cx.name_of(function.holders[value.index()]),
            register: registers.get(&value).map(|&reg| cx.target.register_name(reg)).unwrap_or_default(),
            is_spilled: spilled.contains(&value),
            spans,
            clashes: (0..).zip(&order).filter(|other| clashes.contains(&(value, *other.1))).map(|it| it.0).collect(),
        };
        let (left_out, values) = ((members.len() - values.len()) as u32, values.into_iter().map(range).collect());
        let picture = Rc::new(Picture::LiveRanges(LiveRanges { bank, capacity, pressure, calls, values, left_out }));
        showing.extend(members.into_iter().map(|value| (value, picture.clone())));
        pictures.push(picture);
    }
    (pictures, showing)
}
