//! Operands in AT&T's syntax.

use super::{Address, Operand, Written, register};
use whyasm_judge::cpu::Expression;

fn address(text: &str) -> Option<Address<'_>> {
    let (segment, text) = text.strip_prefix('%').map_or(Some(("ds", text)), |rest| rest.split_once(':'))?;
    let mut address = Address::in_segment(segment)?;
    let opens_registers = |&at: &usize| text[at + 1..].trim_start().starts_with(['%', ',']);
    let (displacement, registers) = text.split_at(text.rfind('(').filter(opens_registers).unwrap_or(text.len()));
    if registers.is_empty() || !displacement.trim().is_empty() {
        address.displacement = Expression::read(displacement)?;
    }
    let inside = if registers.is_empty() { "" } else { registers[1..].strip_suffix(')')? };
    let mut parts = inside.split(',').map(str::trim);
    for (slot, is_base) in [(&mut address.base, true), (&mut address.index, false)] {
        match &*parts.next().unwrap_or_default().to_ascii_lowercase() {
            "" | "%eiz" | "%riz" => {}
            "%rip" if is_base => address.is_relative = true,
            name => *slot = Some(register(name.strip_prefix('%')?)?),
        }
    }
    if let Some(scale) = parts.next().filter(|scale| !scale.is_empty()) {
        address.scale = Expression::read(scale)?.constant as u64;
    }
    parts.next().is_none().then_some(address)
}

pub(super) fn operand<'a>(text: &'a str, written: &mut Written) -> Option<Operand<'a>> {
    written.is_indirect |= text.starts_with('*');
    let text = text.strip_prefix('*').unwrap_or(text);
    match text.split_at_checked(1) {
        Some(("$", value)) => Expression::read(value).map(Operand::Immediate),
        Some(("%", name)) if !name.contains(':') => register(name),
        _ => address(text).map(|address| Operand::Memory(Box::new(address))),
    }
}
