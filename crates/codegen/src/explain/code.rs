//! What a decision looked at and what it made, as lines that read like IR and assembly.

use crate::graph::op;
use crate::view::View;
use std::fmt::Write;
use whyasm_rules::{Kind, NodeId, Ty};

/// The most lines of one listing. Values beyond are shown by name.
const MAX_LINES: usize = 12;

struct Lister<'l> {
    cx: View<'l>,
    opens: &'l dyn Fn(NodeId) -> bool,
    /// The values that have a line, or are about to, with their names.
    names: Vec<(NodeId, String)>,
    temporaries: u32,
    text: String,
}

/// A node, after those of its operands that `opens` accepts.
pub(super) fn listing(cx: View, root: NodeId, opens: &dyn Fn(NodeId) -> bool) -> String {
    let mut lister = Lister { cx, opens, names: Vec::new(), temporaries: 0, text: String::new() };
    lister.operand(root);
    lister.text.pop();
    // A value that is only passed on has no line of its own.
    if lister.text.lines().all(|line| line.starts_with(';')) { cx.name_of(root) } else { lister.text }
}

impl Lister<'_> {
    fn operand(&mut self, id: NodeId) -> String {
        let (cx, node) = (self.cx, &self.cx.graph[id]);
        if let Some((_, name)) = self.names.iter().find(|known| known.0 == id) {
            return name.clone();
        }
        let is_leaf = node.operands.is_empty() && !op::is_instruction(node.op) || cx.graph.is_constant(id);
        let is_part = op::is_instruction(node.op) && cx.target.describe_operand(cx, id).is_some();
        if is_leaf || is_part || !(self.opens)(id) || self.names.len() >= MAX_LINES {
            return match cx.name_of(id) {
                _ if node.ty == Ty::FLAGS => "flags".to_owned(),
                name if name.contains(' ') && !is_part && !cx.graph.is_constant(id) => self.described(id, &name),
                name => name,
            };
        } else if matches!(node.op, op::VIEW | op::ZEROED | op::FLAGS | op::BITCAST) && !self.names.is_empty() {
            return self.operand(node.operands[0]);
        }
        let place = self.names.len();
        self.names.push((id, String::new()));
        let is_shown =
            |operand: &&NodeId| !matches!(cx.graph[**operand].ty, Ty::MEMORY) && cx.graph[**operand].op != op::NONE;
        let operands: Vec<String> =
            node.operands.iter().filter(is_shown).map(|&operand| self.operand(operand)).collect();
        // An effect that comes before is no operand to a reader, but its line belongs here.
        let earlier =
            node.operands.iter().filter(|&&operand| cx.graph[operand].ty == Ty::MEMORY && (self.opens)(operand));
        earlier.filter(|&&effect| cx.graph[effect].op != op::ENTRY).for_each(|&effect| _ = self.operand(effect));
        let name = match cx.written_name(id) {
            _ if node.ty == Ty::MEMORY => String::new(),
            _ if node.ty == Ty::FLAGS => "flags".to_owned(),
            Some(name) => name.to_owned(),
            None => self.temporary(),
        };
        let gives = if name.is_empty() { "" } else { " = " };
        let line = format!("{name}{gives}{} {}", self.heading(id), operands.join(", "));
        _ = writeln!(self.text, "{}", line.trim_end());
        self.names[place].1.clone_from(&name);
        name
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("t{}", self.temporaries)
    }

    /// Words would not read as an operand, so they go in a comment.
    fn described(&mut self, id: NodeId, words: &str) -> String {
        let name = self.temporary();
        _ = writeln!(self.text, "; {name} is {words}");
        self.names.push((id, name.clone()));
        name
    }

    fn heading(&self, id: NodeId) -> String {
        let (cx, node) = (self.cx, &self.cx.graph[id]);
        let info = cx.vocabulary().op(node.op);
        let payload = info.payload.map(|kind| (kind, cx.vocabulary().spell(kind, node.payload)));
        let mut text = if info.is_instruction { cx.mnemonic_of(id) } else { info.name.clone() };
        match payload {
            Some((Kind::Word(_), word)) if info.is_instruction => text += word.rsplit('.').next().unwrap_or_default(),
            Some((Kind::Word(_), word)) => _ = write!(text, " {word}"),
            _ => {}
        }
        if !info.is_instruction && node.ty.is_value() {
            let (lanes, lane) = (node.ty.lanes(), node.ty.lane());
            _ = if node.ty.is_vector() { write!(text, " <{lanes} x {lane}>") } else { write!(text, " {lane}") };
        }
        if node.op == op::SHUFFLE {
            let lanes = cx.graph.mask(node).iter().map(|lane| lane.map_or("_".to_owned(), |lane| lane.to_string()));
            _ = write!(text, " [{}]", lanes.collect::<Vec<_>>().join(","));
        } else if info.payload == Some(Kind::Int) {
            _ = write!(text, " {}{}", node.payload, if node.operands.is_empty() { "" } else { "," });
        }
        text
    }
}
