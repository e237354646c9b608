//! Holds the allocator to fewer registers than the target has, so that a small function shows what a large one meets.

use crate::context::Context;
use crate::mir::{Constraint, Function, Operand, Reg, RegSet, RegisterFile};
use crate::reasons::listed;
use crate::target::Machinery;
use whyasm_rules::pass_rules;

pass_rules! {
    LIMIT = required Allocate "allocate.limit" "If fewer registers are asked for than the target has, values are kept to those. A register that the calling convention or an instruction names is always among them.";
}

/// The most registers that a reason lists.
const MAX_LISTED: usize = 8;

/// Those that instructions or the calling convention leave no choice about.
fn named(function: &Function, file: &RegisterFile) -> RegSet {
    let fixed = |operand: &Operand| match *operand {
        Operand::Reg(value) if let Constraint::Fixed(reg) = value.constraint => {
            Some(reg.span(file.classes[usize::from(function.vregs[value.vreg.index()].class)].width))
        }
        _ => None,
    };
    let operands = function.blocks.iter().flat_map(|block| &block.insts).flat_map(|inst| &inst.operands);
    operands.filter_map(fixed).flatten().collect()
}

/// The file with only as many registers of each of these classes as the request allows. Absent if it allows all.
pub fn limited<T: Machinery>(
    cx: &mut Context<T>,
    function: &Function,
    file: &RegisterFile,
    classes: &[u8],
) -> Option<RegisterFile> {
    let most = cx.journal.settings.most_registers? as usize;
    let (named, mut limited) = (named(function, file), file.clone());
    for &number in classes {
        let class = &file.classes[usize::from(number)];
        let (mut kept, others): (Vec<Reg>, Vec<Reg>) = class.order.iter().partition(|&&reg| named.contains(reg));
        let (needed, room) = (kept.len(), most.saturating_sub(kept.len()));
        kept.extend(others.iter().take(room));
        let barred: RegSet = others.iter().copied().skip(room).collect();
        for class in &mut limited.classes {
            class.order.retain(|reg| !reg.span(class.width).any(|unit| barred.contains(unit)));
        }
        if barred.is_empty() || !function.vregs.iter().any(|info| info.class == number) {
            continue;
        }
        let attempt = cx.attempt(&LIMIT).saying(|| {
            let names = listed(kept.iter().map(|&reg| cx.target.register_name(reg)), MAX_LISTED);
            match needed > most {
                true => format!(
                    "{most} {} are asked for, but the calling convention and the instructions name {needed}: {names}",
                    class.name
                ),
                false => format!("as asked, values may use only {most} of the {}: {names}", class.name),
            }
        });
        cx.decide(attempt);
    }
    Some(limited)
}
