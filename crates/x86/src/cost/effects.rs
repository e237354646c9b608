//! The registers, flags and memory that an instruction reads and writes.

use super::figures::Figures;
use super::form::Form;
use crate::emulator::reader::{Address, Operand};
use crate::models::Model;
use crate::registers;
use iced_x86::{InstructionInfoFactory, Mnemonic, OpAccess, Register as Named};
use whyasm_codegen::mir::Reg;
use whyasm_cost::{Access, Operation, Read, Register, Write};

/// The general registers come first, in the order of their numbers.
const VECTORS: Register = 16;
const X87_TOP: Register = 32;
/// Each flag goes by itself, as `inc` leaves the carry alone.
const FLAGS: Register = 33;
const FLAG_COUNT: u32 = 6;

pub fn register_name(register: Register) -> String {
    match register {
        ..VECTORS => registers::name(Reg(register as u16), 8).to_owned(),
        VECTORS..X87_TOP => format!("xmm{}", register - VECTORS),
        X87_TOP => "st".to_owned(),
        _ => "the flags".to_owned(),
    }
}

fn number(register: Named) -> Option<Register> {
    let number = register.full_register().number() as Register;
    match register {
        _ if register.is_gpr() => Some(number),
        _ if register.is_vector_register() => (number < 16).then_some(VECTORS + number),
        Named::ST0 => Some(X87_TOP),
        _ => None,
    }
}

fn numbers_in(address: &Address) -> Vec<Register> {
    let number = |operand: &Operand| match *operand {
        Operand::General { number, .. } => Some(number as Register),
        Operand::Vector { number, .. } => Some(VECTORS + number as Register),
        _ => None,
    };
    address.registers().filter_map(number).collect()
}

fn reads(access: OpAccess) -> bool {
    !matches!(access, OpAccess::None | OpAccess::Write | OpAccess::NoMemAccess)
}

fn writes(access: OpAccess) -> bool {
    matches!(access, OpAccess::Write | OpAccess::CondWrite | OpAccess::ReadWrite | OpAccess::ReadCondWrite)
}

fn flags(bits: u32) -> impl Iterator<Item = Register> {
    (0..FLAG_COUNT).filter(move |flag| bits >> flag & 1 == 1).map(|flag| FLAGS + flag)
}

pub fn add(
    operation: &mut Operation,
    form: &Form,
    (model, figures): (Model, &Figures),
    factory: &mut InstructionInfoFactory,
) {
    let (instruction, latency) = (form.instruction(), figures.latency.into());
    let (info, in_address) = (factory.info(&instruction), form.address().map(numbers_in).unwrap_or_default());
    let read = |register| {
        let slack = if in_address.contains(&register) { 0 } else { figures.slack.into() };
        Read { slack, ..register.into() }
    };
    let is_idiom = form.is_idiom();
    for used in info.used_registers() {
        // Processors follow the stack pointer through pushes and pops as they decode them.
        let is_followed = instruction.is_stack_instruction() && used.register().full_register() == Named::RSP;
        let Some(register) = number(used.register()).filter(|_| !is_followed) else { continue };
        let merges = used.register().is_gpr8() || used.register().is_gpr16();
        operation.reads.extend(((reads(used.access()) || merges) && !is_idiom).then(|| read(register)));
        operation.writes.extend(writes(used.access()).then_some(Write { register, latency }));
    }
    operation.reads.extend(flags(instruction.rflags_read()).map(read));
    operation.writes.extend(flags(instruction.rflags_modified()).map(|register| Write { register, latency }));

    let place = form.operands.iter().position(Operand::is_memory).map(|at| info.op_access(at as u32));
    operation.access = form.address().zip(place).map(|(address, access)| {
        let mut anchor = address.clone();
        let offset = std::mem::take(&mut anchor.displacement.constant);
        let factors = address.base.iter().map(|_| 1).chain([address.scale as i64]);
        Access {
            text: spelt(address),
            anchor: spelt(&anchor),
            offset,
            registers: in_address.iter().copied().zip(factors).collect(),
            loads: reads(access) && access != OpAccess::CondWrite,
            stores: writes(access),
            shortcut: if model == Model::Zen3 { renamed_load(form, latency) } else { 0 },
        }
    });
    operation.stride = stride(form);
}

/// A Zen hands a whole general register from a store to a load as it would copy it, so the load takes no time.
fn renamed_load(form: &Form, latency: u32) -> u32 {
    const FOLDED_LOAD: u32 = 4;
    let has_vectors = form.operands.iter().any(|operand| matches!(operand, Operand::Vector { .. }));
    match form.code.mnemonic() {
        _ if has_vectors || form.code.op_code().memory_size().size() < 4 => 0,
        Mnemonic::Mov => latency,
        _ => FOLDED_LOAD.min(latency),
    }
}

fn stride(form: &Form) -> Option<(Register, i64)> {
    let [own @ Operand::General { number, bytes: 4.. }, rest @ ..] = form.operands else { return None };
    let step = match (form.code.mnemonic(), rest) {
        (Mnemonic::Inc, []) => 1,
        (Mnemonic::Dec, []) => -1,
        (Mnemonic::Add, [Operand::Immediate(step)]) => step.constant,
        (Mnemonic::Sub, [Operand::Immediate(step)]) => step.constant.wrapping_neg(),
        (Mnemonic::Lea, [Operand::Memory(sum)]) if sum.index.is_none() && sum.base.as_ref() == Some(own) => {
            sum.displacement.constant
        }
        _ => return None,
    };
    Some((*number as Register, step))
}

/// Alike for either syntax: `rdi + 4*rcx + 8`.
fn spelt(address: &Address) -> String {
    let mut names = numbers_in(address).into_iter().map(register_name);
    let base = address.base.as_ref().and_then(|_| names.next());
    let index = names.next().map(|index| if address.scale == 1 { index } else { format!("{}*{index}", address.scale) });
    let thread = address.is_per_thread.then(|| "the thread's block".to_owned());
    let displacement = Some(address.displacement.to_string()).filter(|text| text != "0");
    let parts: Vec<_> = [thread, base, index, displacement].into_iter().flatten().collect();
    parts.join(" + ").replace("+ -", "- ")
}

/// A call gives new values to the registers that it need not keep. Which arguments it reads is unknown.
pub fn add_call(operation: &mut Operation) {
    let general = registers::destroyed_by_calls(Default::default()).units().map(|reg| reg.0.into());
    let registers = general.filter(|&register| register < VECTORS).chain(VECTORS..FLAGS + FLAG_COUNT);
    operation.writes = registers.map(|register| Write { register, latency: operation.latency }).collect();
}
