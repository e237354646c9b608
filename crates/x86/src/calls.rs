//! Calls, tail calls and returns in machine IR, and the code around a call that needs its final registers.
//!
//! A call has its callee first, then its arguments in registers, then each pushed one with its offset and its size,
//! then its results. Its sizes are those of its widest result and its widest argument.

use crate::abi::free_scratch;
use crate::address::Form;
use crate::emit::{Details, instruction, with_address};
use crate::features::{Features, Mode};
use crate::frame::{STACK_ALIGN, Writer};
use crate::registers::{R11, RAX, RBX, RDI, RSP, XMM0, class_of, destroyed_by_calls, is_vector};
use crate::subtarget::Emitter;
use crate::table::{isa, op_of};
use whyasm_codegen::emit::register_operand;
use whyasm_codegen::graph::op;
use whyasm_codegen::mir::Operand::{Absent, Imm, Physical};
use whyasm_codegen::mir::{Constraint, Function, Inst, Opcode, Operand, Origin, Role, VReg};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    AROUND = required Frame "x86.call.surround" "A call of the runtime gets its arguments put in place, and its result fetched, once the registers are final.";
}

// A call's last detail holds the bytes that the callee pops, and these above them.
/// Its result is to be brought from the x87 stack.
const FETCHES: u16 = 1 << 15;
pub const RETURNS_TWICE: u16 = 1 << 14;
/// It has `nocf_check`.
pub const UNCHECKED: u16 = 1 << 13;
/// It takes the prefix `notrack`, as a jump through a table may.
pub const UNTRACKED: u16 = 1 << 12;
/// The IR does not spell it.
pub const FOR_RUNTIME: u16 = 1 << 11;

/// Whether a call goes through the procedure linkage table, which the callee's operand says with an offset of 1.
pub fn is_through_table(callee: Operand) -> bool {
    matches!(callee, Operand::Symbol(_, 1))
}

pub fn emit(features: Features, emitter: &mut Emitter, id: NodeId) -> Result<Inst, String> {
    let (graph, origin) = (emitter.graph, Origin::Node(id.0));
    let node = &graph[id];
    let opcode = match node.op {
        op::UNWIND => return Ok(instruction(isa::UNWIND, 0, [], origin)),
        op::CALL => isa::CALL,
        op::TAIL_CALL => isa::JMP_TAIL,
        op::LANDING => isa::LANDING,
        _ => isa::RET,
    };
    let site = &graph.calls[node.payload as usize];
    let (callee, arguments) = node.operands[1..].split_at(usize::from(matches!(node.op, op::CALL | op::TAIL_CALL)));
    let mut operands = Vec::new();
    for &callee in callee {
        // The epilogue before a tail call restores the callee-saved registers, so its target must be in none.
        let free =
            if features.is(Mode::Bits32) { free_scratch(|reg| site.arguments.contains(&reg)) } else { Some(R11) };
        let constraint = free.filter(|_| node.op == op::TAIL_CALL).map_or(Constraint::Any, Constraint::Fixed);
        operands.push(match emitter.operand(callee, constraint)? {
            Operand::Symbol(symbol, _) => {
                Operand::Symbol(symbol, (!graph.symbols[symbol as usize].is_local && !features.is(Mode::Darwin)).into())
            }
            other => other,
        });
    }
    for (&argument, &reg) in arguments.iter().zip(&site.arguments) {
        operands.push(emitter.operand(argument, Constraint::Fixed(reg))?);
    }
    for (&argument, &offset) in arguments[site.arguments.len()..].iter().zip(&site.pushed) {
        let bytes = class_of(graph[argument].ty).bytes;
        operands.extend([emitter.operand(argument, Constraint::Any)?, Imm(offset.into()), Imm(bytes.into())]);
    }
    let first = emitter.define(id, site.results.iter().map(|&(_, ty)| class_of(ty)));
    let results = site.results.iter().zip(first.0..);
    operands.extend(results.map(|(&(reg, _), vreg)| register_operand(VReg(vreg), Role::Def, Constraint::Fixed(reg))));
    let widest = |types: &mut dyn Iterator<Item = Ty>| types.map(|ty| ty.bytes() as u16).max().unwrap_or(0);
    let mut inst = instruction(opcode, widest(&mut site.results.iter().map(|&(_, ty)| ty)), operands, origin);
    inst.detail[1] = widest(&mut arguments.iter().map(|&argument| graph[argument].ty));
    let marks = [
        (site.fetches_result, FETCHES),
        (site.returns_twice, RETURNS_TWICE),
        (site.is_unchecked, UNCHECKED),
        (site.is_runtime, FOR_RUNTIME),
    ];
    inst.detail[3] = marks.iter().filter(|mark| mark.0).fold(site.popped as u16, |details, mark| details | mark.1);
    inst.clobbers = (node.op == op::CALL).then(|| emitter.clobber_set(destroyed_by_calls(features)));
    Ok(inst)
}

pub fn popped_bytes(inst: &Inst) -> i64 {
    (inst.detail[3] % FOR_RUNTIME).into()
}

/// An exception skips what stands between its call and the end of the block, and arrives with two registers full.
/// The allocator has no reason to put more there than the moves of a result, but must not go unchecked.
pub fn check_unwinding(function: &Function) -> Result<(), String> {
    let is = |inst: &Inst, op| op_of(inst) == Some(op);
    for block in function.blocks.iter().filter(|block| block.insts.last().is_some_and(|last| is(last, isa::UNWIND))) {
        let mut after = block.insts.iter().rev().skip(1).take_while(|inst| !is(inst, isa::CALL));
        let call = block.insts.iter().rfind(|inst| is(inst, isa::CALL));
        let is_result = |value| call.is_some_and(|call| call.reg_defs().any(|result| result.vreg == value));
        let pad = &function.blocks[block.successors[0].block as usize];
        if !after.all(|inst| matches!(inst.opcode, Opcode::Move(value) if is_result(value)))
            || !pad.insts.first().is_some_and(|first| is(first, isa::LANDING))
        {
            return Err("registers are moved between a call and its landing pad".to_owned());
        }
    }
    Ok(())
}

impl Writer<'_, '_, '_> {
    /// A call, with room of its own for pushed arguments, and the stack pointer as it was afterwards.
    pub fn call(&mut self, call: Inst) {
        let (origin, popped, fetches) = (call.origin, popped_bytes(&call), call.detail[3] & FETCHES != 0);
        let pushed = call.operands.windows(3).filter_map(|three| match *three {
            [Physical(reg), Imm(offset), Imm(bytes)] => Some((reg, offset, bytes as u16)),
            _ => None,
        });
        let ends = pushed.clone().map(|(_, offset, bytes)| offset as u64 + u64::from(bytes));
        let room = ends.fold(u64::from(fetches), u64::max).next_multiple_of(STACK_ALIGN) as i64;
        let cause = (&AROUND, origin);
        let view = self.cx.journal.settings.explain.then(|| self.cx.view());
        let callee = view.and_then(|view| Some(view.instruction_for(view.node_of(origin)?))).unwrap_or_default();
        if room > 0 {
            let origin = self.because(cause, || format!("{callee} passes values through the stack, so room is made for them, rounded up to {room} bytes to keep it aligned."));
            self.move_stack(-room, origin);
        }
        for (reg, offset, bytes) in pushed {
            let opcode = if is_vector(reg) { crate::moves::vector_moves(bytes)[2] } else { isa::MOV_STORE };
            let origin = self.because(cause, || format!("By the calling convention, {callee} takes its arguments on the stack, so these {bytes} bytes go at offset {offset}."));
            self.code.push(with_address(instruction(opcode, bytes, [Physical(reg)], origin), 0, RSP, offset));
        }
        let bytes = call.sizes().main;
        self.code.push(call);
        self.note_stack(popped);
        if fetches {
            let [pop, load] = if bytes == 4 { [isa::FSTPS, isa::MOVSS_LOAD] } else { [isa::FSTPL, isa::MOVSD_LOAD] };
            let origin = self.because(cause, || format!("{callee} returns its result on the x87 stack, from which it can reach an SSE register only through memory."));
            self.code.push(with_address(instruction(pop, bytes, [], origin), 0, RSP, 0));
            let origin = self.because(cause, || format!("The result of {callee} has been stored from the x87 stack, and is loaded into xmm0, as whyasm computes with SSE."));
            self.code.push(with_address(instruction(load, bytes, [Physical(XMM0)], origin), 1, RSP, 0));
        }
        if room != popped {
            let origin = self.because(cause, || match room > popped {
                true => format!("The room that was made on the stack for {callee} is given back."),
                false => format!("In {callee} the callee has popped {popped} bytes itself, so the stack pointer is moved back to where this frame keeps it."),
            });
            self.move_stack(room - popped, origin);
        }
    }

    /// The linker knows this sequence by its bytes, and may replace it with a shorter way.
    pub fn look_up_thread_local(&mut self, inst: &Inst) {
        let (origin, word, is_narrow) = (inst.origin, self.features.word_bytes(), self.features.is(Mode::Bits32));
        let &[_, _, _, Imm(form), variable] = &inst.operands[..] else { return };
        let (argument, index, function, prefixes) = match is_narrow {
            true => (RAX, Physical(RBX), "___tls_get_addr", [&[][..]; 2]),
            false => (RDI, Absent, "__tls_get_addr", [&[isa::DATA16][..], &[isa::DATA16, isa::DATA16, isa::REX64]]),
        };
        let form = Imm(Form { scale: 1, ..Form::unpack(form) }.pack());
        let cause = (&AROUND, origin);
        let passing = self.because(cause, || format!("Each thread has its own copy of this variable, and {function} finds it. Its argument is the address of a table entry that names the variable."));
        let padding = self.because(cause, || format!("This prefix does nothing but pad the call of {function} to the length that the linker expects, so that it can put a quicker way in its place."));
        let mut address = instruction(isa::LEA, word, [Physical(argument), Absent, index, form, variable], passing);
        address.set_address(1);
        let call = instruction(isa::CALL, word, [Operand::Symbol(self.text(function.to_owned()), 1)], origin);
        for (prefixes, inst) in prefixes.into_iter().zip([address, call]) {
            self.code.extend(prefixes.iter().map(|&prefix| instruction(prefix, 0, [], padding)).chain([inst]));
        }
    }
}
