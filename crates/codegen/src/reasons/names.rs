//! Values as a reader knows them: by the IR's name, by their part in a sequence, or by a short formula.

use super::ir::lane;
use super::operations::{comparison, shuffle, wording};
use super::sentence::{sentence, shortened};
use super::{Label, counted};
use crate::graph::{FLOATING, Predicate, op};
use crate::view::View;
use whyasm_rules::{NodeId, RuleValue, Ty, mention};

/// How many values deep a description may refer to others.
pub(super) const MAX_DEPTH: u32 = 4;
/// A formula or a part's name that is longer makes a poor name.
const MAX_FORMULA: usize = 32;
const MAX_NAME: usize = 64;
const MAX_LANES: usize = 4;

impl View<'_> {
    /// The IR's name for a value, a constant's value, or a description.
    pub fn name_of(&self, id: NodeId) -> String {
        self.name_within(id, MAX_DEPTH)
    }

    fn name_within(&self, id: NodeId, depth: u32) -> String {
        let formula = || self.formula(self.journal.lineage.first_form(id), depth.checked_sub(1)?);
        let (node, ir) = (&self.graph[id], &self.journal.ir);
        let constant =
            || self.plain_name(*node.operands.first().filter(|_| node.block == FLOATING && node.operands.len() == 1)?);
        let described = || formula().filter(|text| text.len() <= MAX_NAME).or_else(constant);
        self.known_name(id, depth).or_else(described).unwrap_or_else(|| match self.graph.origin(id) {
            Some(origin) if node.ty == Ty::MEMORY || ir.result(origin).is_empty() => {
                let noun = ir.gloss(origin).noun;
                if node.ty == Ty::MEMORY { noun } else { format!("a value for {noun}") }
            }
            Some(origin) => format!("a partial result of {}", ir.result(origin)),
            None if self.graph[self.journal.lineage.first_form(id)].op == op::FRAME => {
                "a place on the stack".to_owned()
            }
            None if node.op == op::ARGUMENT => "an argument".to_owned(),
            None if node.ty == Ty::MEMORY => "what is in memory".to_owned(),
            None => "a temporary value".to_owned(),
        })
    }

    /// Absent if nothing better is known than which IR instruction it serves.
    pub(super) fn known_name(&self, id: NodeId, depth: u32) -> Option<String> {
        let lineage = &self.journal.lineage;
        if let Some(name) = lineage.forms(id).find_map(|(form, _)| self.plain_name(form)) {
            return Some(name);
        }
        let deeper = depth.checked_sub(1)?;
        if let Some(Label::Part(role)) = lineage.first_label(id) {
            let name = self.resolve_within(role.split(", ").next().unwrap_or_default(), deeper);
            return Some(name).filter(|name| name.len() <= MAX_NAME);
        }
        let node = &self.graph[id];
        let as_operand = || self.target.describe_operand(*self, id).filter(|_| op::is_instruction(node.op));
        let inner = || match (node.op, &node.operands[..]) {
            (op::VIEW | op::ZEROED | op::BITCAST | op::PARTS | op::FREEZE, &[inner]) => self.known_name(inner, deeper),
            _ => None,
        };
        let formula = || self.formula(lineage.first_form(id), deeper).filter(|text| text.len() <= MAX_FORMULA);
        self.piece(id, deeper).or_else(as_operand).or_else(inner).or_else(formula)
    }

    /// That of a constant, an address or one of the IR's values.
    fn plain_name(&self, id: NodeId) -> Option<String> {
        let (graph, node) = (self.graph, &self.graph[id]);
        let (names, index) = (&self.journal.names, node.payload as u32);
        let symbol = || {
            let written = names.symbols.get(&index).map(|&symbol| &self.journal.ir.module.symbol(symbol).name);
            shortened(written.unwrap_or(&graph.symbols[index as usize].name), MAX_NAME)
        };
        Some(match node.op {
            op::CONST | op::IMMEDIATE => lane(node.ty, node.payload),
            op::POISON | op::UNDEF => "an undefined value".to_owned(),
            op::SYMBOL | op::THREAD_LOCAL | op::RELOCATION => format!("@{}", symbol()),
            op::SLOT => shortened(names.of(*names.slots.get(&index)?)?, MAX_NAME),
            op::BUILD if graph.is_constant(id) => {
                let spell = |at: NodeId| graph.constant(at).map_or("_".to_owned(), |bits| lane(graph[at].ty, bits));
                // A mask's point is where its runs end.
                let is_long = node.operands.len() > MAX_LANES;
                let runs: Vec<_> = node.operands.chunk_by(|a, b| is_long && a == b).take(MAX_LANES + 1).collect();
                let run = |run: &&[NodeId]| match run.len() {
                    1 => spell(run[0]),
                    count => format!("{count} of {}", spell(run[0])),
                };
                let shown: Vec<_> = runs.iter().take(MAX_LANES).map(run).collect();
                format!("<{}{}>", shown.join(", "), if runs.len() > MAX_LANES { ", …" } else { "" })
            }
            _ => shortened(self.written_name(id)?, MAX_NAME),
        })
    }

    /// "the low half of %x", "lanes 4 to 7 of %v"
    pub(super) fn piece(&self, id: NodeId, depth: u32) -> Option<String> {
        let (mut holder, index) = self.journal.lineage.holder(self.graph, id)?;
        let is_vector = self.graph[holder].ty.is_vector();
        // In lanes, or else in bits.
        let share = |holder: NodeId| {
            let node = &self.graph[holder];
            (if is_vector { node.ty.lanes() } else { node.ty.bits }) / node.operands.len() as u32
        };
        let (count, mut first) = (share(holder), index * share(holder));
        let is_named = |node| self.journal.lineage.forms(node).any(|(form, _)| self.written_name(form).is_some());
        for _ in 0..u32::BITS {
            let outer = self.journal.lineage.holder(self.graph, holder).filter(|_| !is_named(holder));
            let Some((outer, index)) = outer.filter(|&(outer, _)| self.graph[outer].ty.is_vector() == is_vector) else {
                break;
            };
            (holder, first) = (outer, first + index * share(outer));
        }
        if !is_vector {
            let name = self.known_name(holder, depth)?;
            return Some(match 2 * count == self.graph[holder].ty.bits {
                true => format!("the {} half of {name}", if first == 0 { "low" } else { "high" }),
                false => format!("bits {first} to {} of {name}", first + count - 1),
            });
        }
        let whole = self.journal.lineage.first_form(holder);
        let last = (first + count).min(self.graph[whole].ty.lanes()).saturating_sub(1);
        let is_recut = self.graph[whole].ty.lanes() > self.graph[holder].ty.lanes() || last < first;
        let (name, lane) = (self.known_name(holder, depth)?, self.journal.ir.lane);
        Some(match last.saturating_sub(first) {
            _ if is_recut || self.graph[whole].ty.bits > self.graph[holder].ty.bits => format!("a part of {name}"),
            0 => format!("{lane} {first} of {name}"),
            1 => format!("{lane}s {first} and {last} of {name}"),
            _ => format!("{lane}s {first} to {last} of {name}"),
        })
    }

    /// What an operation that is not yet an instruction gives, if its operands have names.
    pub(super) fn formula(&self, id: NodeId, depth: u32) -> Option<String> {
        let node = &self.graph[id];
        if op::is_selected(node.op) || node.operands.len() > 3 {
            return None;
        }
        let operand = |&operand: &NodeId| {
            // A value that has only been widened is the same number, and lanes that are narrowed in steps are one vector.
            let first = &self.graph[self.journal.lineage.first_form(operand)];
            let is_halfway = first.op == op::TRUNC && node.ty.is_vector() && matches!(node.op, op::TRUNC | op::PACK);
            let is_resized = is_halfway || matches!(first.op, op::ZEXT | op::SEXT | op::ANYEXT);
            let is_same = is_resized && self.written_name(operand).is_none();
            let name = self.known_name(if is_same { first.operands[0] } else { operand }, depth)?;
            let is_formula = [" + ", " - ", " * ", " & ", " | ", " ^ ", " << ", " >> ", " < ", " > ", "= ", " ? "];
            let is_unclear = node.op == op::SELECT && name.contains(' ');
            Some(if is_unclear || is_formula.iter().any(|mark| name.contains(mark)) {
                format!("({name})")
            } else {
                name
            })
        };
        let mut names: Vec<String> = node.operands.iter().map(operand).collect::<Option<_>>()?;
        let lane = self.journal.ir.lane;
        match (node.op, &names[..]) {
            (op::ICMP | op::FCMP, [a, b]) => {
                let is_unsigned = node.op == op::ICMP && !Predicate::from_raw(node.payload).is_signed();
                Some(format!("whether {}", comparison(node.payload, [a, b], is_unsigned)))
            }
            (op::EXTRACT, [vector]) => Some(format!("{lane} {} of {vector}", node.payload)),
            (op::INSERT, [vector, scalar]) => Some(format!("{vector} with {scalar} in {lane} {}", node.payload)),
            (op::HALF, [whole]) => Some(format!("the {} half of {whole}", ["low", "high"][node.payload as usize % 2])),
            (op::PACK, [only, _]) if self.graph.is_undefined(node.operands[1]) => {
                Some(format!("{only} in lanes of {}", counted(node.ty.bits, "bit")))
            }
            (op::PACK, [low, high])
                if let Some(whole) = low.strip_prefix("the low half of ")
                    && high.strip_prefix("the high half of ") == Some(whole) =>
            {
                Some(format!("{whole} in lanes of {}", counted(node.ty.bits, "bit")))
            }
            (op::TRUNC, [whole]) if node.ty.is_vector() => {
                Some(format!("{whole} in {lane}s of {}", counted(node.ty.bits, "bit")))
            }
            (op::HIGH, [whole]) => Some(format!("the high half of {whole}")),
            (op::SHUFFLE, [first, second]) => {
                let mask: Vec<_> = self.graph.mask(node).iter().map(|lane| lane.map(u32::from)).collect();
                Some(shuffle(&mask, self.graph[node.operands[0]].ty.lanes(), [first, second], lane))
            }
            (op::BITCAST, _) => None,
            _ => {
                names.push(counted(node.ty.bits, "bit"));
                Some(wording(&self.vocabulary().op(node.op).name)?.formula(&names))
            }
        }
    }

    /// The text with the names of the values that it mentions.
    pub fn resolve(&self, text: &str) -> String {
        self.resolve_within(text, MAX_DEPTH)
    }

    /// Likewise, with a capital and a full stop.
    pub fn sentence(&self, text: &str) -> String {
        if text.is_empty() { String::new() } else { sentence(&self.resolve(text)) }
    }

    fn resolve_within(&self, text: &str, depth: u32) -> String {
        mention::resolve(text, |node, text| {
            text.extend((node.index() < self.graph.node_count()).then(|| self.name_within(node, depth)));
        })
    }
}
