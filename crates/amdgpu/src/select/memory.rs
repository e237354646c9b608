//! Selects loads and stores, and takes as much of the address into them as fits.

use super::reasons;
use crate::address::{data_type, distance_of_halves, join, shares_aperture, split};
use crate::build::pointers;
use crate::hardware::access::{
    LOCAL_REACH, MOST_STEPS, PRIVATE_REACH, Segment, can_move, form_of, instruction, pair_step, volatile_flags,
};
use crate::hardware::ops::{CHANGEABLE, Details};
use crate::hardware::registers::STACK_POINTER;
use crate::hardware::table::{Form, SIGNED, STRIDED, TWO};
use crate::hardware::{Generation, ops, space};
use crate::prepare::divergence::{is_scalar, level_in};
use crate::state::levels::Level;
use crate::subtarget::{Builder, inputs};
use std::ops::RangeInclusive;
use whyasm_codegen::graph::{Access, Object, Operands, op};
use whyasm_ir::{Diagnostic, Flags};
use whyasm_rules::{NodeId, Ty, pass_rules};

pass_rules! {
    SCALAR_LOAD = required Select "amdgpu.load.scalar" "What every lane reads from the same place, and nothing changes, is loaded once, into scalar registers.";
    ACCESS = required Select "amdgpu.access" "Each lane loads or stores at its own address, with the instruction for that address space.";
    OFFSET = optional Select "amdgpu.address.offset" "A constant that is added to an address goes into the instruction's offset field."
        llvm "AMDGPUDAGToDAGISel::SelectFlatOffsetImpl in Target/AMDGPU/AMDGPUISelDAGToDAG.cpp";
    FAR = optional Select "amdgpu.address.far" "A private address past the offset field's reach is the start of its 4 KiB plus an offset, so that its neighbours share one register.";
    SCALAR_BASE = optional Select "amdgpu.address.scalar-base" "A global address that is a scalar base plus 32 bits for each lane needs no 64-bit add."
        llvm "AMDGPUDAGToDAGISel::SelectGlobalSAddr in Target/AMDGPU/AMDGPUISelDAGToDAG.cpp";
}

const WORD: Ty = Ty::int(32);

pub fn fits_alignment(cx: &Builder, id: NodeId) -> bool {
    !matches!(cx.graph[id].op, op::LOAD | op::STORE)
        || can_move(cx.target.chip, Access::unpack(cx.graph[id].payload), data_type(&cx.graph, id).bytes().into())
}

struct Selector<'a, 'b> {
    cx: &'a mut Builder<'b>,
    access: NodeId,
}

impl Selector<'_, '_> {
    /// Takes a constant out of the address, if the field can hold it and it is a multiple of `step`.
    fn offset(&mut self, address: NodeId, reach: RangeInclusive<i64>, step: i64, form: Form) -> (Option<NodeId>, i64) {
        let (base, constant) = split(&self.cx.graph, address);
        if constant == 0 {
            return (base, 0);
        }
        let graph = &self.cx.graph;
        let is_positive =
            base.is_none_or(|base| graph[base].op == op::STACK_TOP || graph.known(base).leading_zeros(32) > 0);
        let needs_sign = form == Form::Scratch;
        let field = || {
            format!(
                "the field holds {}..{}{}",
                reach.start(),
                reach.end(),
                if step > 1 { format!(" in steps of {step}") } else { String::new() }
            )
        };
        let mut attempt = (self.cx.attempt(&OFFSET, self.access).covering([address])).guard(
            "the constant is within the offset field's reach",
            reach.contains(&constant),
            || format!("the constant is {constant}, and {}", field()),
        );
        if step > 1 {
            attempt =
                attempt.guard("the constant is a whole number of the field's steps", constant % step == 0, || {
                    format!("the field counts in steps of {step} bytes, and the constant is {constant}")
                });
        }
        attempt = attempt.guard("the rest of the address is in range on its own", is_positive || !needs_sign, || {
            format!("it {} be negative", if is_positive || !needs_sign { "may not" } else { "may" })
        });
        if form == Form::Flat {
            let stays = shares_aperture(graph, address);
            attempt = attempt.guard("the rest of the address lies in the same memory", stays, || {
                if stays {
                    "the sum is inbounds, or cannot carry"
                } else {
                    "the sum is not known to be inbounds, and a flat access chooses its memory before it adds the field"
                }
                .to_owned()
            });
        }
        let attempt = attempt.saying(|| format!("{constant} goes into the instruction, as {}", field()));
        let attempt = attempt.remarking(|| match base {
            _ if reasons::argument_offset(self.cx, self.access).is_some() => String::new(),
            _ if step > 1 && form == Form::Ds => {
                format!("Its two offsets count in units of {step} bytes, so the first means {constant} bytes.")
            }
            None => format!("Its address is the constant {constant}, which fits the offset field."),
            Some(base) if graph[base].op == op::STACK_TOP => format!("It lies {constant} bytes into the frame."),
            Some(_) if let Some((name, start @ 1..)) = reasons::local_variable(self.cx, self.access) => {
                format!("Its offset field adds {constant}; @{name} starts at {start} in local memory.")
            }
            Some(_) => format!("Its offset field adds {constant} to the address, which saves an add."),
        });
        if self.cx.decide(attempt).is_some() { (base, constant) } else { (Some(address), 0) }
    }

    /// For a place far into the frame, a nearer base and the offset from that.
    fn far_offset(&mut self, address: NodeId) -> Option<(Option<NodeId>, i64)> {
        let (base, constant) = split(&self.cx.graph, address);
        let (start, offset) = (constant & !PRIVATE_REACH.end(), constant & PRIVATE_REACH.end());
        if start <= 0 || offset == 0 || base.is_some_and(|base| self.cx.graph[base].op != op::STACK_TOP) {
            return None;
        }
        let attempt = (self.cx.attempt(&FAR, self.access).covering([address]))
            .remarking(|| format!("The offset field cannot hold {constant}, so {start} of it comes from a register."));
        self.cx.decide(
            attempt.saying(|| format!("{constant} is {start} in a register, and {offset} in the instruction")),
        )?;
        Some((Some(join(self.cx, Flags::default(), WORD, base, start)), offset))
    }

    fn or_zero(&mut self, base: Option<NodeId>, ty: Ty) -> NodeId {
        base.unwrap_or_else(|| self.cx.int(ty, 0))
    }

    /// The vector and the scalar part of a global address.
    fn global(&mut self, base: NodeId) -> (NodeId, NodeId) {
        let parts = scalar_parts(self.cx, base);
        if parts.is_none() && !has_scalar_term(self.cx, base) {
            return (base, self.cx.none());
        }
        let attempt = self.cx.attempt(&SCALAR_BASE, self.access).covering([base]);
        let attempt = attempt.guard("the address is a scalar, or a scalar plus 32 bits", parts.is_some(), || {
            format!(
                "{} is {}",
                self.cx.name_of(base),
                if parts.is_some() { "one" } else { "a full 64 bits for each lane" }
            )
        });
        let attempt = attempt.saying(|| "the base stays in scalar registers".into()).remarking(|| match parts {
            Some((scalar, Some(_))) => {
                format!("It adds each lane's 32-bit offset to {scalar} itself, which saves a 64-bit add.")
            }
            _ => String::new(),
        });
        match self.cx.decide(attempt).and(parts) {
            Some((scalar, Some(own))) => (self.cx.half_of(own, 0), scalar),
            Some((scalar, None)) => (self.cx.int(WORD, 0), scalar),
            None => (base, self.cx.none()),
        }
    }

    /// A slot of the frame needs no register for each lane, only the stack pointer.
    fn private(&mut self, form: Form, address: NodeId, data: Operands) -> (Operands, i64) {
        let far = self.far_offset(address);
        let (base, offset) = far.unwrap_or_else(|| self.offset(address, PRIVATE_REACH, 1, form));
        let (none, is_on_stack) = (self.cx.none(), base.is_some_and(|base| self.cx.graph[base].op == op::STACK_TOP));
        let (own, shared) = match base {
            _ if is_on_stack => (none, self.cx.intern(ops::REGISTER, WORD, STACK_POINTER.0.into(), &[])),
            Some(base) if form == Form::Scratch && is_scalar(self.cx, base) => (none, base),
            _ if form == Form::Scratch => (base.unwrap_or(none), none),
            _ => (base.unwrap_or(none), self.cx.int(WORD, 0)),
        };
        if form == Form::Scratch {
            return ([own].into_iter().chain(data).chain([shared]).collect(), offset);
        }
        let buffer = self.cx.intern(ops::REGISTER, Ty::int(128), inputs::scratch_buffer(self.cx.target).0.into(), &[]);
        (data.into_iter().chain([own, buffer, shared]).collect(), offset)
    }
}

fn has_scalar_term(cx: &mut Builder, base: NodeId) -> bool {
    cx.graph[base].op == op::ADD && (0..2).any(|index| is_scalar(cx, cx.graph[base].operands[index]))
}

fn scalar_parts(cx: &mut Builder, base: NodeId) -> Option<(NodeId, Option<NodeId>)> {
    if is_scalar(cx, base) {
        return Some((base, None));
    }
    let (op::ADD, &[a, b]) = (cx.graph[base].op, cx.graph[base].operands.as_slice()) else { return None };
    [(a, b), (b, a)]
        .into_iter()
        .find(|&(scalar, own)| is_scalar(cx, scalar) && cx.graph.known(own).leading_zeros(64) >= 32)
        .map(|(scalar, own)| (scalar, Some(own)))
}

/// The two values that one access to local memory may move.
#[derive(Clone, Copy)]
pub struct Halves {
    bits: u32,
    /// The bytes in which the offsets count, and how many of those lie from the first value to the second.
    step: i64,
    steps_apart: i64,
}

fn halves_of(cx: &Builder, access: NodeId, address: NodeId) -> Option<Halves> {
    let (graph, bits) = (&cx.graph, data_type(&cx.graph, access).size() / 2);
    let (bytes, align) = (i64::from(bits / 8), Access::unpack(graph[access].payload).align as i64);
    let distance = distance_of_halves(graph, access).or((bits > 16 && align < 2 * bytes).then_some(bytes))?;
    let step = pair_step(bytes, split(graph, address).1, distance).or(pair_step(bytes, 0, distance))?;
    Some(Halves { bits, step, steps_apart: distance / step })
}

/// An access's address and data in the order of its instruction, and its offset. Two offsets take a byte each.
pub fn addressed(
    cx: &mut Builder,
    access: NodeId,
    (form, halves): (Form, Option<Halves>),
    address: NodeId,
    mut data: Operands,
) -> (Operands, i64) {
    let pointer = cx.graph[address].ty;
    let mut selector = Selector { cx, access };
    match form {
        Form::Smem => {
            let (base, offset) = selector.offset(address, 0..=0xf_ffff, 4, form);
            ([selector.or_zero(base, pointer), selector.cx.int(WORD, offset)].into_iter().collect(), 0)
        }
        Form::Buffer | Form::Scratch => selector.private(form, address, data),
        Form::Ds => {
            let step = halves.map_or(1, |halves| halves.step);
            let reach = halves.map_or(LOCAL_REACH, |halves| 0..=(MOST_STEPS - halves.steps_apart) * step);
            let (base, offset) = selector.offset(address, reach, step, form);
            if let (Some(Halves { bits, .. }), &[both]) = (halves, data.as_slice()) {
                let words = selector.cx.graph[both].operands.clone();
                let half = |words| selector.cx.intern(ops::TUPLE, Ty::int(bits), 0, words);
                data = words.chunks(words.len() / 2).map(half).collect();
            }
            data.insert(0, selector.or_zero(base, pointer));
            (data, offset / step + halves.map_or(0, |halves| (offset / step + halves.steps_apart) << 8))
        }
        _ => {
            let segment = if form == Form::Flat { Segment::Flat } else { Segment::Global };
            let (base, offset) = selector.offset(address, segment.reach(selector.cx.target.chip.generation), 1, form);
            let base = selector.or_zero(base, pointer);
            let parts = (form == Form::Global).then(|| selector.global(base));
            let (own, shared) = (parts.map_or(base, |parts| parts.0), parts.map(|parts| parts.1));
            ([own].into_iter().chain(data).chain(shared).collect(), offset)
        }
    }
}

pub fn select(cx: &mut Builder, id: NodeId, is_signed: bool) -> NodeId {
    let node = cx.graph[id].clone();
    let (op::LOAD | op::STORE, &[memory, address, ref data @ ..]) = (node.op, node.operands.as_slice()) else {
        return cx.misuse(node.ty, "a load from what is not one".into());
    };
    if cx.target.chip.generation < Generation::Gfx9 {
        let fault = Diagnostic::unsupported(format_args!(
            "memory other than buffers on {}",
            cx.target.chip.generation.processor()
        ));
        return cx.give_up(node.ty, fault.kind, fault.message);
    }

    let (access, size, is_store) =
        (Access::unpack(node.payload), data_type(&cx.graph, id).size(), node.op == op::STORE);
    let form = if !is_store && level_in(cx, id, node.block) == Level::Scalar {
        Form::Smem
    } else {
        form_of(cx.target.chip, access.space)
    };
    let attempt = cx.attempt(if form == Form::Smem { &SCALAR_LOAD } else { &ACCESS }, id);
    let attempt = reasons::access(cx, attempt, id, form, is_signed);
    let build = |cx: &mut Builder| {
        let is_short = access.space == space::CONSTANT_32;
        let address =
            is_short.then(|| pointers::cast(cx, address, access.space, space::CONSTANT)).flatten().unwrap_or(address);
        let halves = (form == Form::Ds && size != 96).then(|| halves_of(cx, id, address)).flatten();
        let (mut operands, offset) = addressed(cx, id, (form, halves), address, data.into());
        operands.insert(0, memory);
        let object = if space::is_constant(access.space) { Object::Fixed } else { access.object };
        let flags = if access.volatile { volatile_flags(cx.target.chip, form, is_store) } else { 0 }
            | if form == Form::Smem && object != Object::Fixed { CHANGEABLE } else { 0 };
        let may_straddle = form == Form::Smem && size > 32 && access.align < u64::from(size / 8);
        let flags = flags | if may_straddle && cx.target.chip.may_replay() { ops::REPLAYED } else { 0 };
        let traits = if is_signed { SIGNED } else { 0 }
            | halves.map_or(0, |halves| if halves.step > 8 { TWO | STRIDED } else { TWO });
        let Some(op) = instruction(form, is_store, if form == Form::Smem { size.max(32) } else { size }, traits) else {
            return cx.refuse(id);
        };
        let details = Details { offset: offset as i32, flags, ..Details::default() }.with_object(object);
        cx.intern(op, if is_signed { WORD } else { node.ty }, details.pack(), &operands)
    };
    cx.in_block(node.block, |cx| cx.fire(attempt, build)).unwrap_or(id)
}
