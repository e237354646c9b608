//! Cuts instructions and parameters, and puts simpler values in their place.

use crate::edit::{Edit, cut, replace};
use crate::routine::Routine;
use whyasm_ir::{Inst, InstKind, Name, Type, Value};

/// A value is tried in the place of so many parameters of its type.
const MAX_STAND_INS: usize = 2;

/// One edit, which cuts the instructions that no effect depends on.
pub fn dead(routine: &Routine) -> Vec<Edit> {
    let (module, insts) = (&routine.draft.module, &routine.body.insts);
    let has_effect = |inst: &Inst| match &inst.kind {
        InstKind::Call(call) => {
            let name = module.named_symbol(call.callee).map_or("", |id| &module.symbol(id).name);
            inst.name == Name::None || !name.starts_with("llvm.") || name.contains("atomic")
        }
        InstKind::Load { volatile, .. } => *volatile,
        InstKind::Store { .. } | InstKind::Atomic(_) | InstKind::VaArg(_) | InstKind::LandingPad { .. } => true,
        kind => kind.is_terminator(),
    };
    let mut is_live: Vec<_> = insts.iter().map(has_effect).collect();
    let mut waiting: Vec<_> = (0..insts.len()).filter(|&index| is_live[index]).collect();
    while let Some(index) = waiting.pop() {
        insts[index].kind.for_each_operand(|operand| match operand {
            Value::Inst(id) if !std::mem::replace(&mut is_live[id.0 as usize], true) => waiting.push(id.0 as usize),
            _ => {}
        });
    }
    vec![(0..insts.len()).filter(|&index| !is_live[index]).map(|index| cut(routine.inst(index))).collect()]
}

/// Cuts each instruction, the last first. A result that is used becomes a parameter, or zero if there are callers.
pub fn to_parameters(routine: &Routine) -> Vec<Edit> {
    let without = |(index, value): (usize, Value)| {
        let mut edit = vec![cut(routine.inst(index))];
        if routine.is_free && !routine.uses(value).is_empty() {
            edit.push(routine.add_param(value));
        } else {
            edit.extend(routine.replace_uses(value, routine.constants(routine.type_of(value))[0]));
        }
        edit
    };
    routine.results().rev().map(without).collect()
}

pub fn unused_parameters(routine: &Routine) -> Vec<Edit> {
    let unused = routine.params().enumerate().filter(|&(_, param)| routine.is_free && routine.uses(param).is_empty());
    unused.map(|(index, _)| vec![cut(routine.param(index))]).collect()
}

/// Puts each operand of the same type in the place of an instruction.
pub fn to_operands(routine: &Routine) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, value) in routine.results() {
        // An entry is `[ value, %block ]`.
        let incoming = routine.entries(index).into_iter().map(|entry| entry.start + 1..entry.end - 3);
        let mut operands: Vec<_> = incoming.map(|tokens| routine.draft.words(tokens).to_owned()).collect();
        routine.body.insts[index].kind.for_each_operand(|operand| {
            operands.extend(routine.name(operand).filter(|_| routine.type_of(operand) == routine.type_of(value)));
        });
        let bypass = |operand: &String| [vec![cut(routine.inst(index))], routine.replace_uses(value, operand)].concat();
        edits.extend(operands.iter().map(bypass));
    }
    edits
}

/// Earlier parameters of the same type, and constants. With a null pointer, next to nothing is defined.
fn simpler(routine: &Routine, value: Value) -> Vec<String> {
    let ty = routine.type_of(value);
    let params = routine.params().take_while(|&param| param != value).filter(|&param| routine.type_of(param) == ty);
    let is_pointer = matches!(routine.draft.module.types[ty], Type::Ptr { .. });
    let constants = routine.constants(ty).iter().filter(|_| !is_pointer).map(|&constant| constant.to_owned());
    params.take(MAX_STAND_INS).filter_map(|param| routine.name(param)).chain(constants).collect()
}

fn all_values(routine: &Routine) -> Vec<Value> {
    routine.results().rev().map(|result| result.1).chain(routine.params()).collect()
}

/// Changes all uses of a value at once.
pub fn to_simpler(routine: &Routine) -> Vec<Edit> {
    let edits = |value| simpler(routine, value).into_iter().map(move |other| routine.replace_uses(value, &other));
    all_values(routine).into_iter().flat_map(edits).filter(|edit| !edit.is_empty()).collect()
}

/// Changes one use of a result that has several.
pub fn operands(routine: &Routine) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (_, value) in routine.results() {
        let (uses, others) = (routine.uses(value), simpler(routine, value));
        for &at in uses.iter().filter(|_| uses.len() > 1) {
            edits.extend(others.iter().map(|other| vec![replace(at..at + 1, other)]));
        }
    }
    edits
}
