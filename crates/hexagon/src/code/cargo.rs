//! What a copy or a constant carries, in words that stay true when a pass changes its registers. It only explains.

use super::Item;
use crate::table::isa;
use whyasm_codegen::mir::Origin;
use whyasm_codegen::view::View;

#[derive(Clone, Debug)]
pub struct Cargo {
    /// "the low half of %x"
    pub value: String,
    /// "for the call of @f"
    pub aim: String,
}

impl Cargo {
    pub fn of(view: View, item: &Item) -> Self {
        item.cargo.as_deref().cloned().unwrap_or_else(|| Self::of_origin(view, item.origin))
    }

    pub fn of_origin(view: View, origin: Origin) -> Self {
        let value = view.value_of(origin).map_or("a value".to_owned(), |value| view.operand_name(value));
        let aim = view.aim_of(origin).map(str::to_owned).or_else(|| {
            let (ir, goal) = (&view.journal.ir, view.goal_of(origin)?);
            let need = if ir.result(goal) == value { ir.main_need(goal)? } else { ir.gloss(goal).noun };
            let is_own_part = ir.result(goal) != value && value.ends_with(&format!(" {}", ir.result(goal)));
            Some(format!("for {}{need}", if is_own_part { "the step that finishes " } else { "" }))
        });
        Self { value, aim: aim.unwrap_or_else(|| "for the code below".to_owned()) }
    }

    /// One word of the pair that an instruction of this origin copies or makes.
    pub fn of_word(view: View, origin: Origin, is_high: bool) -> Self {
        let (whole, half) = (Self::of_origin(view, origin), if is_high { "high" } else { "low" });
        let node = view.node_of(origin).map(|node| &view.graph[node]);
        let word = node.filter(|node| matches!(node.op, isa::COMBINE | isa::COMBINE_IR | isa::COMBINE_RI));
        let value = format!("the {half} half of {}", whole.value);
        match word.map(|node| view.name_of(node.operands[usize::from(!is_high)])) {
            Some(word) if word != value => Self { value: word, aim: format!("as {value}") },
            _ => Self { value, ..whole },
        }
    }

    /// The purpose of a copy or a constant that brings it to this register.
    pub fn brought_to(&self, register: i32) -> String {
        format!("Puts {} in r{register} {}.", self.value, self.aim)
    }
}
