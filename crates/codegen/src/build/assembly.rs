//! Inline assembly that holds no instruction: it hides values from the optimiser, and may align the code.

use super::{Built, Members, Translator};
use crate::graph::op;
use crate::symbols::Format;
use crate::target::Machinery;
use whyasm_ir::{Call, ConstKind, Diagnostic, DiagnosticKind, TypeId, Value};

/// No object file aligns code further.
const MAX_ALIGN_LOG: u32 = 16;

/// The statements of some assembly, without comments.
fn statements(text: &str, comment_mark: &str) -> Vec<String> {
    let (mut found, mut rest) = (vec![String::new()], text);
    while let Some(next) = rest.chars().next() {
        let is_blank = found.last().is_none_or(String::is_empty);
        if let Some((_, after)) = rest.strip_prefix("/*").and_then(|inside| inside.split_once("*/")) {
            rest = after;
        } else if rest.starts_with("//")
            || rest.starts_with(&comment_mark[..1]) && next != '/'
            || next == '#' && is_blank
        {
            rest = rest.find('\n').map_or("", |end| &rest[end..]);
        } else {
            match found.last_mut() {
                _ if is_blank && next.is_whitespace() => {}
                Some(last) if !matches!(next, '\n' | ';') => last.push(next),
                _ => found.push(String::new()),
            }
            rest = &rest[next.len_utf8()..];
        }
    }
    found.retain(|statement| !statement.is_empty());
    found
}

/// The power of two that a directive aligns to. On the targets here, `.align` counts bytes in ELF but not in Mach-O.
fn alignment(statement: &str, format: Format) -> Option<u32> {
    let (name, amount) = statement.trim().split_once(char::is_whitespace)?;
    let amount: u32 = amount.trim().parse().ok()?;
    let log = match (name, format) {
        (".p2align", _) | (".align", Format::MachO) => amount,
        (".balign" | ".align", _) if amount.is_power_of_two() => amount.ilog2(),
        _ => return None,
    };
    (log <= MAX_ALIGN_LOG).then_some(log)
}

impl<'b, T: Machinery> Translator<'_, 'b, T> {
    /// The text and the constraints of the inline assembly that is called.
    pub(super) fn assembly(&self, call: &Call) -> Option<(&'b str, &'b str)> {
        let Value::Const(id) = call.callee else { return None };
        match &self.module.constant(id).kind {
            ConstKind::Assembly { text, constraints } => Some((text, constraints)),
            _ => None,
        }
    }

    /// Its inputs are computed. Each output is the input tied to it, or else whatever its register holds.
    pub(super) fn call_assembly(
        &mut self,
        call: &Call,
        (text, constraints): (&str, &str),
        ty: TypeId,
    ) -> Built<Members> {
        for statement in statements(text, self.cx.target.comment_mark()) {
            let refusal = || Diagnostic::unsupported("inline assembly that holds an instruction or data");
            let log = alignment(&statement, self.cx.habits.format).ok_or_else(refusal)?;
            if !self.cx.habits.aligns_code {
                return Err(Diagnostic::unsupported("inline assembly that aligns code, on this target,"));
            }
            self.effect(op::ALIGN_CODE, log.into(), &[]);
        }
        // An output in memory takes its address as an argument, as each input does its value.
        let takes_argument = |text: &&str| !text.starts_with(['~', '=']) || text.contains('*');
        let arguments: Vec<(&str, Value)> =
            constraints.split(',').filter(takes_argument).zip(call.args.iter().copied()).collect();
        let mut addresses = arguments.iter().filter(|(text, _)| text.starts_with('=')).map(|argument| argument.1);
        let (results, mut outputs) = (self.members(ty)?, Members::new());
        for (number, place) in constraints.split(',').enumerate().filter(|(_, text)| text.starts_with('=')) {
            let is_tied =
                |text: &str| text.split('|').any(|choice| choice.trim_start_matches('%').parse() == Ok(number));
            let tied = arguments.iter().find(|(text, _)| is_tied(text)).map(|argument| argument.1);
            let refusal = || Diagnostic::unsupported("inline assembly that reads a named register, or changes a type,");
            if tied.is_none() && place.contains('{') {
                return Err(refusal());
            }
            if place.contains('*') {
                if let (Some(address), Some(value)) = (addresses.next(), tied) {
                    let (ty, space) = (self.type_of(value), self.space_of(self.type_of(address)));
                    let (members, address) = (self.value(value)?, self.single(address)?);
                    self.store(ty, &members, self.access(ty, Some(1), false, space), address)?;
                }
            } else if let Some(&(ty, _)) = results.get(outputs.len()) {
                let any = self.cx.intern(op::UNDEF, ty, 0, &[]);
                let value = match tied {
                    Some(value) => self.single(value)?,
                    None => self.cx.cast(op::FREEZE, ty, any),
                };
                outputs.push(Some(value).filter(|&value| self.type_at(value) == ty).ok_or_else(refusal)?);
            }
        }
        if outputs.len() < results.len() {
            return Err(Diagnostic::new(DiagnosticKind::Invalid, "this assembly has more results than outputs"));
        }
        for &argument in &call.args {
            self.value(argument)?.into_iter().for_each(|member| self.effect(op::KEEP, 0, &[member]));
        }
        self.barrier();
        Ok(outputs)
    }
}
