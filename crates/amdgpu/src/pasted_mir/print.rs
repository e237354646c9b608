//! Prints a function as LLVM does, with its registers and blocks numbered afresh.

use super::body::{Block, Function, block_number};
use super::instruction::{Instruction, Operand};
use whyasm_codegen::transcript::Transcript;

/// The sum of a block's branch probabilities.
const CERTAIN: u64 = 1 << 31;

pub(super) fn function(function: &Function, out: &mut Transcript) {
    let head = |key: &str, value: &str| format!("{:16} {value}", format!("{key}:")).trim_end().to_owned();
    let list = |key, entries: Vec<String>, out: &mut Transcript| {
        out.line(&head(key, if entries.is_empty() { "[]" } else { "" }));
        entries.iter().for_each(|entry| out.line(&format!("  - {{ {entry} }}")));
    };
    let registers = &function.registers;
    out.line("---");
    out.start_function(function.name, function.span);
    for field in function.fields.iter().filter(|field| !matches!(field.key, "registers" | "liveins" | "body")) {
        out.line(&head(field.key, field.value.text));
        field.lines.iter().for_each(|line| out.line(line.text));
    }
    let numbered = registers.all.iter().enumerate().filter(|&(id, _)| registers.name(id) == format!("%{id}"));
    let entries = numbered.map(|(id, register)| {
        format!("id: {id}, class: {}, preferred-register: '', flags: [  ]", register.class.unwrap_or_default())
    });
    list("registers", entries.collect(), out);
    let entries = function.live_ins.iter().map(|(register, copy)| {
        format!("reg: '{register}', virtual-reg: '{}'", copy.map(|copy| registers.name(copy)).unwrap_or_default())
    });
    list("liveins", entries.collect(), out);
    out.line("body:             |");
    for (place, block) in function.blocks.iter().enumerate() {
        if place > 0 {
            out.line("  ");
        }
        out.line(&format!("  bb.{place}{}:", block.label));
        block_lists(block, out);
        for instruction in &block.instructions {
            let indent = if instruction.is_bundled { "      " } else { "    " };
            out.instruction(&(indent.to_owned() + &text(function, instruction)), instruction.known.clone());
        }
    }
    out.line("...");
}

fn block_lists(block: &Block, out: &mut Transcript) {
    let total: u64 = block.successors.iter().map(|&(_, weight)| weight).sum();
    let successor = |&(to, weight): &(usize, u64)| {
        let (weight, total) = if total == 0 { (1, block.successors.len() as u64) } else { (weight, total) };
        format!("%bb.{to}({:#010x})", (weight * CERTAIN + total / 2) / total)
    };
    let successors: Vec<_> = block.successors.iter().map(successor).collect();
    let lists = [("successors", successors.join(", ")), ("liveins", block.live_ins.join(", "))];
    let lists: Vec<_> = lists.iter().filter(|(_, items)| !items.is_empty()).collect();
    lists.iter().for_each(|(key, items)| out.line(&format!("    {key}: {items}")));
    if !lists.is_empty() && !block.instructions.is_empty() {
        out.line("  ");
    }
}

fn text(function: &Function, instruction: &Instruction) -> String {
    let list = |operands: &[Operand], is_result| {
        operands.iter().map(|item| operand(function, item, is_result)).collect::<Vec<_>>().join(", ")
    };
    let (results, operands) = (list(&instruction.results, true), list(&instruction.operands, false));
    let mut words = if results.is_empty() { Vec::new() } else { vec![&results[..], "="] };
    words.extend(&instruction.flags);
    words.push(instruction.opcode);
    words.extend(Some(&operands[..]).filter(|operands| !operands.is_empty()));
    words.extend(instruction.memory.into_iter().flat_map(|memory| ["::", memory]));
    words.extend(instruction.opens_bundle.then_some("{"));
    words.join(" ")
}

fn operand(function: &Function, operand: &Operand, is_result: bool) -> String {
    match operand {
        Operand::Integer(value) => value.to_string(),
        Operand::Other(text) => {
            let place =
                text.strip_prefix('%').and_then(block_number).and_then(|(number, _)| function.places.get(number));
            place.map_or((*text).to_owned(), |place| format!("%bb.{place}"))
        }
        Operand::Virtual { flags, value, suffix } => {
            let register = &function.registers.all[value.register];
            let class = register.class.filter(|_| is_result || register.definitions == 0);
            let class = class.map(|class| format!(":{class}")).unwrap_or_default();
            let flags: String = flags.iter().flat_map(|flag| [flag, " "]).collect();
            format!("{flags}{}{}{class}{suffix}", function.registers.name(value.register), value.part)
        }
    }
}
