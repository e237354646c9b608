//! Reads assembly for the estimates of its cost.

mod effects;
mod figures;
mod form;
#[cfg(test)]
mod reference;

use crate::Emulator;
use crate::emulator::reader::Instruction;
use crate::family::features;
use crate::features::Mode;
use crate::models::Model;
use form::Form;
use iced_x86::{FlowControl, InstructionInfoFactory, Mnemonic};
use whyasm_cost::{FunctionCost, Operation, Routine, tidy};
use whyasm_family::{ABSENT, Extent, Flags, extents};
use whyasm_ir::Module;
use whyasm_judge::cpu::Processor;

pub fn estimate(flags: &Flags, module: &Module, chosen: Option<Model>, assembly: &str) -> Vec<FunctionCost> {
    let usual = features(flags, None);
    let mut emulator = Emulator::new(assembly, usual);
    if whyasm_family::definitions(module).next().is_none() && emulator.seems_narrow() {
        emulator = Emulator::new(assembly, usual.with(Mode::Bits32, true));
    }
    let estimate = |extent: Extent| {
        let own = Model::of(flags, extent.function, features(flags, extent.function));
        // Code for another processor gets the first model that can run it, unless one is asked for.
        let mut others = Model::ALL.into_iter().filter(|&other| chosen.is_none() && other != own);
        let attempt = |model| Ok::<_, String>((read(&emulator, &extent, model)?, model));
        match attempt(chosen.unwrap_or(own)).or_else(|fault| others.find_map(|it| attempt(it).ok()).ok_or(fault)) {
            Ok((routine, model)) => whyasm_cost::estimate(extent.name, routine, &figures::describe(model)),
            Err(reason) => FunctionCost::refused(extent.name, reason),
        }
    };
    extents(emulator.image(), module).into_iter().map(estimate).collect()
}

fn read(emulator: &Emulator, extent: &Extent, model: Model) -> Result<Routine, String> {
    let (image, statements) = (emulator.image(), extent.statements.clone());
    if let Some(fault) = emulator.impossible_line(statements.clone()).or(statements.is_empty().then(|| ABSENT.into())) {
        return Err(fault);
    }
    let (mut routine, mut places, mut factory) = (Routine::default(), Vec::new(), InstructionInfoFactory::new());
    for at in statements {
        let (statement, instruction) = (&image.statements[at], emulator.instruction(at));
        let text = tidy(statement.text);
        let mnemonic = text.split(' ').find(|word| !PREFIXES.contains(word)).unwrap_or_default().to_owned();
        if mnemonic.is_empty() {
            continue;
        }
        let mut operation = Operation { line: statement.line as u32 - 1, text, mnemonic, ..Operation::default() };
        let form = instruction.and_then(Form::of);
        match instruction.zip(form.as_ref()).and_then(|(read, form)| Some((read, form, figures::of(&form.key())?))) {
            Some((instruction, form, all)) => {
                let lack = || format!("at {}, {} lacks this instruction", image.quote(at), model.title());
                let figures = all[model as usize].as_ref().ok_or_else(lack)?;
                (operation.latency, operation.micro_ops) = (figures.latency.into(), figures.micro_ops.into());
                operation.demands = figures.demands.to_vec();
                effects::add(&mut operation, form, (model, figures), &mut factory);
                follow(&mut operation, form, |is_indirect| extent.targets(image, at, is_indirect));
                operation.omission = omission(&operation, instruction, form);
            }
            None => operation.omission = Some(format!("`{}`", operation.mnemonic)),
        }
        routine.operations.push(operation);
        places.push(at);
    }
    extent.link(image, &mut routine, &places);
    Ok(routine)
}

const PREFIXES: [&str; 6] = ["lock", "rep", "notrack", "bnd", "data16", "rex64"];

/// Notes where it may go next.
fn follow(operation: &mut Operation, form: &Form, targets: impl Fn(bool) -> Vec<usize>) {
    let flow = form.code.flow_control();
    match flow {
        FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => operation.targets = targets(false),
        FlowControl::IndirectBranch => operation.targets = targets(true),
        FlowControl::Call | FlowControl::IndirectCall => effects::add_call(operation),
        _ => {}
    }
    operation.leaves = matches!(
        flow,
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch | FlowControl::Return | FlowControl::Exception
    );
}

/// What an instruction takes beside its figures.
fn omission(operation: &Operation, instruction: &Instruction, form: &Form) -> Option<String> {
    let callee = || form.operands.first()?.address().filter(|_| form.is_jump_to_label());
    let call = || callee().map_or("a call".to_owned(), |callee| format!("the call of `{}`", callee.displacement));
    let is_exchange = form.code.mnemonic() == Mnemonic::Xchg && form.address().is_some();
    match form.code.mnemonic() {
        Mnemonic::Call => Some(call()),
        Mnemonic::Jmp if operation.targets.is_empty() => Some(callee().map_or("where it jumps to".into(), |_| call())),
        Mnemonic::Mfence | Mnemonic::Lfence | Mnemonic::Sfence | Mnemonic::Pause | Mnemonic::Mwait => {
            Some(format!("the wait of `{}`", operation.mnemonic))
        }
        _ => (instruction.is_locked || is_exchange).then(|| format!("the wait of the atomic `{}`", operation.mnemonic)),
    }
}
