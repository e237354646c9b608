//! Gives names to numbered values and blocks, as numbers must rise and unwritten ones shift when something is cut.

use crate::draft::Draft;
use crate::edit::{Edit, replace};
use crate::routine::routines;
use whyasm_ir::{Name, TokenKind};

pub fn for_numbers(draft: &Draft) -> Edit {
    let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
    let name_at = |at: usize| match draft.kind(at) {
        TokenKind::Local => draft.word(at).strip_prefix('%'),
        TokenKind::Label => draft.word(at).strip_suffix(':'),
        _ => None,
    };
    let names = || (0..draft.tokens.len()).filter_map(|at| Some((at, name_at(at)?)));
    let mut prefix = "v".to_owned();
    while names().any(|(_, name)| name.trim_matches('"').strip_prefix(&prefix).is_some_and(is_number)) {
        prefix.push('v');
    }
    let renamed =
        |(at, name): (usize, &str)| replace(at..at + 1, draft.word(at).replace(name, &format!("{prefix}{name}")));
    let mut edit: Edit = names().filter(|(_, name)| is_number(name)).map(renamed).collect();

    for routine in routines(draft) {
        let mut write = |name: Name, is_written: bool, at: usize, [before, after]: [&str; 2]| {
            if let (Name::Number(number), false) = (name, is_written) {
                edit.push(replace(at..at, format!("{before}{prefix}{number}{after}")));
            }
        };
        for (index, &name) in routine.body.param_names.iter().enumerate() {
            let param = routine.param(index);
            let is_written = param.len() > 1 && draft.kind(param.end - 1) == TokenKind::Local;
            write(name, is_written, param.end, [" %", ""]);
        }
        for (index, block) in routine.body.blocks.iter().enumerate() {
            let start = routine.block(index).start;
            write(block.name, draft.kind(start) == TokenKind::Label, start, ["", ":\n"]);
        }
        for (index, inst) in routine.body.insts.iter().enumerate() {
            let start = routine.inst(index).start;
            write(inst.name, draft.kind(start) == TokenKind::Local, start, ["%", " = "]);
        }
    }
    edit
}
