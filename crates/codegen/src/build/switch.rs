//! Switches and computed jumps.

use super::{Built, Translator};
use crate::graph::{Access, JumpTable, Predicate, Symbol, op};
use crate::target::Machinery;
use whyasm_ir::{BlockId, ConstId, Value};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    SEARCH = optional Build "build.switch.search" "A switch with many cases finds its case by halving the range of values, rather than by trying each in turn.";
    TABLE = optional Build "build.switch.table" "A switch whose cases lie close together looks its target up in a table, and jumps there.";
    INDIRECT = required Build "build.indirect-branch" "A block's address is a small number that stands for it, so a computed jump is a switch with no default.";
}

/// Up to this many ranges of cases are simply tried in turn.
const FEW_RANGES: usize = 3;
/// A table has at most so many entries for each range of cases.
const ENTRIES_PER_RANGE: i128 = 10;

/// Consecutive values that go to one block.
#[derive(Clone, Copy)]
struct Cases {
    first: NodeId,
    /// How many values follow the first.
    more: i64,
    block: BlockId,
}

#[derive(Clone, Copy)]
struct Switch {
    /// The IR block that it ends.
    from: u32,
    value: NodeId,
    default: BlockId,
    /// No value but those of its cases can come.
    is_complete: bool,
}

impl<T: Machinery> Translator<'_, '_, T> {
    pub(super) fn switch(
        &mut self,
        from: u32,
        value: Value,
        default: BlockId,
        cases: &[(ConstId, BlockId)],
    ) -> Built<()> {
        let start = &self.body.insts[self.body.blocks[default.0 as usize].insts.start as usize];
        let is_complete = start.kind == whyasm_ir::InstKind::Unreachable;
        let switch = Switch { from, value: self.single(value)?, default, is_complete };
        let mut ranges = Vec::new();
        for &(case, block) in cases.iter().filter(|(_, block)| *block != default) {
            ranges.push(Cases { first: self.constant(case)?[0], more: 0, block });
        }
        self.dispatch(switch, ranges)
    }

    pub(super) fn indirect_branch(&mut self, from: u32, address: Value, targets: &[(u32, BlockId)]) -> Built<()> {
        let (value, Some(&(_, default))) = (self.single(address)?, targets.first()) else {
            self.end_implicitly();
            return Ok(());
        };
        _ = self.cx.decide(self.cx.attempt(&INDIRECT, None));
        let ty = self.type_at(value);
        let case = |&(number, block): &(u32, BlockId)| Cases { first: self.cx.int(ty, number.into()), more: 0, block };
        let ranges = targets.iter().map(case).collect();
        self.dispatch(Switch { from, value, default, is_complete: true }, ranges)
    }

    fn dispatch(&mut self, switch: Switch, mut ranges: Vec<Cases>) -> Built<()> {
        let graph = &self.cx.graph;
        ranges.sort_by_key(|cases| graph.constant(cases.first));
        ranges.dedup_by_key(|cases| cases.first);
        ranges.dedup_by(|next, run| {
            let last = graph.constant(run.first).and_then(|first| first.checked_add(run.more + 1));
            let extends = run.block == next.block && last.is_some() && last == graph.constant(next.first);
            run.more += i64::from(extends);
            extends
        });
        let count = ranges.len();
        let is_ordered = ranges.iter().all(|cases| graph.constant(cases.first).is_some());
        let attempt = (self.cx.attempt(&SEARCH, None))
            .guard(format_args!("it has more than {FEW_RANGES} ranges of cases"), count > FEW_RANGES, || {
                format!("it has {count}")
            })
            .guard("its cases fit 64 bits", is_ordered, || format!("they are of type {}", graph[switch.value].ty));
        let few = if self.cx.decide(attempt).is_some() { FEW_RANGES } else { count };
        self.find_case(switch, &ranges, few, is_ordered && self.cx.habits.has_jump_tables)
    }

    fn find_case(&mut self, switch: Switch, ranges: &[Cases], few: usize, may_look_up: bool) -> Built<()> {
        let Switch { from, value, default, .. } = switch;
        if may_look_up && ranges.len() > FEW_RANGES && self.look_up_case(switch, ranges)? {
            return Ok(());
        }
        if ranges.len() > few {
            let (low, high) = ranges.split_at(ranges.len() / 2);
            let is_high = self.cx.compare(Predicate::SGE, value, high[0].first);
            let (low_edge, high_edge) = (self.extra_block(), self.extra_block());
            self.branch(is_high, [high_edge.clone(), low_edge.clone()]);
            for (edge, ranges) in [(low_edge, low), (high_edge, high)] {
                self.enter(edge.block);
                self.find_case(switch, ranges, few, may_look_up)?;
            }
            return Ok(());
        }
        for cases in ranges {
            let matches = if cases.more == 0 {
                self.cx.compare(Predicate::EQ, value, cases.first)
            } else {
                let offset = self.cx.binary(op::SUB, value, cases.first);
                self.cx.compare_with(Predicate::ULE, offset, cases.more)
            };
            let edges = [self.edge(from, cases.block)?, self.extra_block()];
            let next = edges[1].block;
            self.branch(matches, edges);
            self.enter(next);
        }
        let edge = self.edge(from, default)?;
        self.leave([edge]);
        Ok(())
    }

    /// Ends the block with a jump through a table, if one pays.
    fn look_up_case(&mut self, switch: Switch, ranges: &[Cases]) -> Built<bool> {
        let start = |cases: &Cases| i128::from(self.cx.graph.constant(cases.first).unwrap_or(0));
        let (first, last) = (start(&ranges[0]), ranges[ranges.len() - 1]);
        let (entries, count) = (start(&last) + i128::from(last.more) - first + 1, ranges.len());
        let offsets: Vec<i128> = ranges.iter().map(|cases| start(cases) - first).collect();
        let mut blocks: Vec<u32> = ranges.iter().map(|cases| cases.block.0).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let is_allowed = self.function.attribute("no-jump-tables") != Some("true");
        let attempt = (self.cx.attempt(&TABLE, None))
            .guard("the function allows jump tables", is_allowed, || format!("no-jump-tables is {}", !is_allowed))
            .guard(
                format_args!("the table has at most {ENTRIES_PER_RANGE} entries for each range of cases"),
                entries <= ENTRIES_PER_RANGE * count as i128,
                || format!("{count} ranges of cases span {entries} values"),
            )
            .guard("the cases lead to three blocks or more", blocks.len() > 2, || {
                format!("they lead to {}", blocks.len())
            });
        let Some(fired) = self.cx.decide(attempt) else { return Ok(false) };
        self.cx.cursor.decision = fired.decision;

        let mut targets = vec![switch.default.0; entries as usize];
        for (cases, offset) in ranges.iter().zip(offsets) {
            targets[offset as usize..][..=cases.more as usize].fill(cases.block.0);
        }
        if let (Err(at), true) = (blocks.binary_search(&switch.default.0), targets.contains(&switch.default.0)) {
            blocks.insert(at, switch.default.0);
        }
        let index = self.cx.binary(op::SUB, switch.value, ranges[0].first);
        if !switch.is_complete {
            let is_outside = self.cx.compare_with(Predicate::UGT, index, entries as i64 - 1);
            let edges = [self.edge(switch.from, switch.default)?, self.extra_block()];
            let inside = edges[1].block;
            self.branch(is_outside, edges);
            self.enter(inside);
        }
        let edges = blocks.iter().map(|&block| self.edge(switch.from, BlockId(block))).collect::<Built<Vec<_>>>()?;
        let entries = targets.iter().map(|block| blocks.partition_point(|known| known < block)).collect();
        self.jump_through(entries, index);
        self.leave(edges);
        self.cx.cursor.decision = None;
        Ok(true)
    }

    /// In code that may be loaded anywhere, an entry is a distance from the table.
    fn jump_through(&mut self, entries: Vec<usize>, index: NodeId) {
        let (word, cx) = (self.cx.pointer_type(), &mut *self.cx);
        let name = format!("{}JTI{}_{}", cx.habits.format.private(), cx.number, cx.graph.tables.len());
        let symbol = cx.graph.intern_symbol(Symbol { name, is_local: true });
        cx.graph.tables.push(JumpTable { symbol, block: cx.cursor.block, entries, is_placed: false });
        let entry = if cx.habits.is_position_independent { Ty::int(32) } else { word };
        let (table, index) = (cx.intern(op::SYMBOL, word, symbol.into(), &[]), cx.resize(op::ZEXT, word.bits, index));
        let offset = cx.binary_with(op::SHL, index, entry.bytes().ilog2().into());
        let address = cx.binary(op::ADD, table, offset);
        let access = Access { align: entry.bytes().into(), volatile: false, space: 0 };
        let loaded = cx.load(entry, access, self.memory, address, 0);
        let mut target = cx.resize(op::SEXT, word.bits, loaded);
        if cx.habits.is_position_independent {
            target = cx.binary(op::ADD, target, table);
        }
        self.effect(op::JUMP, 0, &[target]);
    }
}
