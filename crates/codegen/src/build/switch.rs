//! Switches and computed jumps.

use super::{Built, Translator};
use crate::graph::{Access, JumpTable, Predicate, Symbol, op};
use crate::target::Machinery;
use whyasm_ir::{Arrange, BlockId, ConstId, Value};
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
        ranges.arrange_by_key(|cases| graph.constant(cases.first));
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
            .guard("its cases fit 64 bits", is_ordered, || format!("they are of type {}", graph[switch.value].ty))
            .remarking(String::new);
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
            let (middle, count) = (high[0].first, ranges.len());
            let is_high = self.cx.as_part(
                || format!("whether {value} is {middle} or more"),
                |cx| cx.compare(Predicate::SGE, value, middle),
            );
            let (low_edge, high_edge) = (self.extra_block(), self.extra_block());
            self.branch_for(is_high, [high_edge.clone(), low_edge.clone()], |_| {
                format!(
                    "The switch on {value} has {count} cases left to try. Splitting them at {middle} halves the search."
                )
            });
            for (edge, ranges) in [(low_edge, low), (high_edge, high)] {
                self.enter(edge.block);
                self.find_case(switch, ranges, few, may_look_up)?;
            }
            return Ok(());
        }
        for cases in ranges {
            let Cases { first, more, block } = *cases;
            let which = || if more == 0 { format!("{first}") } else { format!("{first} or one of the next {more}") };
            let matches = self.cx.as_part(
                || format!("whether {value} is {}", which()),
                |cx| match more {
                    0 => cx.compare(Predicate::EQ, value, first),
                    _ => {
                        let role =
                            || format!("{value} - {first}, so that one unsigned comparison tests the whole range");
                        let offset = cx.as_part(role, |cx| cx.binary(op::SUB, value, first));
                        cx.compare_with(Predicate::ULE, offset, more)
                    }
                },
            );
            let edges = [self.edge(from, block)?, self.extra_block()];
            let next = edges[1].block;
            self.branch_for(matches, edges, |ir| {
                let (to, default) = (ir.block(block.0).unwrap_or_default(), ir.block(default.0).unwrap_or_default());
                let otherwise = if ranges.last().is_some_and(|last| last.first == first) {
                    format!("to the default, {default}")
                } else {
                    "on to the next case".to_owned()
                };
                format!("The switch goes to {to} if {value} is {}; other values that get here go {otherwise}.", which())
            });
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
        blocks.arrange();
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
            })
            .remarking(String::new);
        let Some(fired) = self.cx.decide(attempt) else { return Ok(false) };
        self.cx.cursor.decision = fired.decision;

        let mut targets = vec![switch.default.0; entries as usize];
        for (cases, offset) in ranges.iter().zip(offsets) {
            targets[offset as usize..][..=cases.more as usize].fill(cases.block.0);
        }
        if let (Err(at), true) = (blocks.binary_search(&switch.default.0), targets.contains(&switch.default.0)) {
            blocks.insert(at, switch.default.0);
        }
        let (value, lowest) = (switch.value, ranges[0].first);
        let role = || format!("the place of {value} in the table, whose first entry is for case {lowest}");
        let index = self.cx.as_part(role, |cx| cx.binary(op::SUB, value, lowest));
        if !switch.is_complete {
            let role = || {
                format!(
                    "whether {value} is outside the jump table, whose {entries} entries end at place {}",
                    entries - 1
                )
            };
            let is_outside = self.cx.as_part(role, |cx| cx.compare_with(Predicate::UGT, index, entries as i64 - 1));
            let edges = [self.edge(switch.from, switch.default)?, self.extra_block()];
            let inside = edges[1].block;
            self.branch_for(is_outside, edges, |ir| {
                let (highest, default) = (first + entries - 1, ir.block(switch.default.0).unwrap_or_default());
                format!("The table has cases {first} to {highest} only, so any other {value} goes to the default, {default}.")
            });
            self.enter(inside);
        }
        let edges = blocks.iter().map(|&block| self.edge(switch.from, BlockId(block))).collect::<Built<Vec<_>>>()?;
        let entries = targets.iter().map(|block| blocks.partition_point(|known| known < block)).collect();
        self.jump_through(entries, value, index);
        self.leave(edges);
        self.cx.cursor.decision = None;
        Ok(true)
    }

    /// In code that may be loaded anywhere, an entry is a distance from the table.
    fn jump_through(&mut self, entries: Vec<usize>, value: NodeId, index: NodeId) {
        let (word, count, cx) = (self.cx.pointer_type(), entries.len(), &mut *self.cx);
        let name = format!("{}JTI{}_{}", cx.habits.format.private(), cx.number, cx.graph.tables.len());
        let symbol = cx.graph.intern_symbol(Symbol { name, is_local: true });
        cx.graph.tables.push(JumpTable { symbol, block: cx.cursor.block, entries, is_placed: false });
        let entry = if cx.habits.is_position_independent { Ty::int(32) } else { word };
        let table = cx.intern(op::SYMBOL, word, symbol.into(), &[]);
        let role = || format!("the index into the jump table, in the {} bits of an address", word.bits);
        let index = cx.as_part(role, |cx| cx.resize(op::ZEXT, word.bits, index));
        let offset = cx.binary_with(op::SHL, index, entry.bytes().ilog2().into());
        let address = cx.as_part(
            || format!("the address of the table's entry for {value}"),
            |cx| cx.binary(op::ADD, table, offset),
        );
        let (access, memory) = (Access::plain(entry.bytes().into(), 0), self.memory);
        let loaded = cx
            .as_part(|| format!("the jump table's entry for {value}"), |cx| cx.load(entry, access, memory, address, 0));
        let mut target = cx.resize(op::SEXT, word.bits, loaded);
        if cx.habits.is_position_independent {
            let role = || "the address of the case, as an entry is only its distance from the table".to_owned();
            target = cx.as_part(role, |cx| cx.binary(op::ADD, target, table));
        }
        let purpose = || {
            format!(
                "The switch's cases lie close together, so {value} picks where to jump from a table of {count} entries, rather than being compared with each."
            )
        };
        self.memory = cx.for_purpose(purpose, |cx| cx.make(op::JUMP, Ty::MEMORY, 0, &[memory, target]));
    }
}
