//! One thread of execution: its stack of frames, and the instructions that have effects.

use super::float::Environment;
use super::operations::{Context, Operand};
use super::outcome::require;
use super::pointer::Origin;
use super::promises::allowed_error;
use super::region::Region;
use super::{Hook, Memory, Obstacle, Outcome, Program, Promises, Scalar, Stop, Undefined};
use crate::{
    BlockId, Body, ConstId, Function, Inst, InstId, InstKind, Param, Span, SymbolId, SymbolKind, TypeId, Value,
};

/// Bounds the frames and values of one run together, in units of about a lane.
pub(super) const MAX_WEIGHT: usize = 1 << 19;

/// An instruction on a long vector costs more than one unit.
const WEIGHT_PER_FUEL: u64 = 4;

/// A larger one comes from a random size, and would overflow the stack of the machine code.
const MAX_STACK_OBJECT_BYTES: u64 = 1 << 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// The hook asked to wait. The next step makes the same call again.
    Suspended,
    Ended(Outcome),
}

pub(super) struct Frame<'a> {
    pub function: &'a Function,
    pub body: &'a Body,
    pub floats: Environment,
    /// One for each argument, the unnamed ones too.
    pub params: &'a [Param],
    pub arguments: Vec<Vec<Scalar>>,
    /// By instruction.
    pub results: Vec<Vec<Scalar>>,
    pub block: BlockId,
    /// The instruction to run next, which is the call while a callee runs.
    pub next: usize,
    /// The regions that die when it returns.
    pub objects: Vec<u64>,
    /// Its own weight and that of the frames below it.
    pub weight: usize,
}

/// It does not hold the memory, so that many runs can take turns on one.
pub struct Run<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) frame: Frame<'a>,
    pub(super) callers: Vec<Frame<'a>>,
    pub(super) fuel: u64,
    outcome: Option<Outcome>,
}

pub(super) fn weight(value: &[Scalar]) -> usize {
    value.iter().map(|lane| 1 + lane.width as usize / 256).sum()
}

impl<'a> Run<'a> {
    /// Each argument is a list of lanes, and a pointer is its address. An instruction costs one unit of fuel,
    /// or more if it has many lanes or moves many bytes.
    pub fn new(
        program: &'a Program<'a>,
        memory: &mut Memory,
        function: SymbolId,
        arguments: Vec<Vec<Scalar>>,
        mut fuel: u64,
    ) -> Result<Self, Stop> {
        let symbol = program.module.symbols.get(function.0 as usize).ok_or(Obstacle::Misuse("no such symbol"))?;
        let SymbolKind::Function(function @ Function { body: Some(body), .. }) = &symbol.kind else {
            return Err(Stop::unknown(&symbol.name));
        };
        let params = &function.signature.params;
        require(params.len() == arguments.len(), Obstacle::Misuse("the number of arguments is wrong"))?;
        params.iter().zip(&arguments).try_for_each(|(param, value)| program.require_type(param.ty, value))?;
        let frame = Frame::enter(program, memory, (function, body, params), arguments, 0, &mut fuel)?;
        Ok(Self { program, frame, callers: Vec::new(), fuel, outcome: None })
    }

    /// The instruction that runs next, or at which the run ended.
    pub fn position(&self) -> Span {
        self.instruction().span
    }

    pub fn fuel_left(&self) -> u64 {
        self.fuel
    }

    /// Runs until the end, or until the hook asks to wait.
    pub fn resume(&mut self, memory: &mut Memory, hook: &mut Hook<'_>) -> Status {
        loop {
            match self.step(memory, hook) {
                Status::Running => {}
                status => return status,
            }
        }
    }

    /// Runs one instruction. A branch takes the phis of its target with it.
    pub fn step(&mut self, memory: &mut Memory, hook: &mut Hook<'_>) -> Status {
        if let Some(outcome) = &self.outcome {
            return Status::Ended(outcome.clone());
        }
        let span = self.position();
        let status = self.execute(memory, hook).unwrap_or_else(|stop| Status::Ended(Outcome::Stopped(stop, span)));
        if let Status::Ended(outcome) = &status {
            self.outcome = Some(outcome.clone());
            let frames = self.callers.iter().chain([&self.frame]);
            frames.flat_map(|frame| &frame.objects).for_each(|&region| memory.release(region));
        }
        status
    }

    pub(super) fn instruction(&self) -> &'a Inst {
        &self.frame.body.insts[self.frame.next]
    }

    pub(super) fn context(&self) -> Context<'a> {
        let inst = self.instruction();
        let error = allowed_error(self.program.module, self.frame.body, InstId(self.frame.next as u32));
        Context { program: self.program, flags: inst.flags, floats: self.frame.floats.allowing(error), ty: inst.ty }
    }

    /// Holds the current instruction's result to what its metadata promises. A load gives its address.
    pub(super) fn annotated(
        &self,
        memory: &mut Memory,
        mut value: Vec<Scalar>,
        address: Option<Value>,
    ) -> Result<Vec<Scalar>, Stop> {
        let (program, body, inst) = (self.program, self.frame.body, InstId(self.frame.next as u32));
        if body.annotations_of(inst).is_empty() {
            return Ok(value);
        }
        let (promises, ty) = (Promises::of_instruction(program.module, body, inst), self.instruction().ty);
        if let Some(address) = address.filter(|_| promises.is_invariant) {
            let (at, size) = (self.operand(memory, address)?, program.layout.store_size(&program.module.types, ty));
            memory.hold_invariant(memory.locate(program.space(at.ty), &at.lanes[0], size, 1)?, size)?;
        }
        program.keep(memory, &promises, ty, &mut value).map(|()| value)
    }

    pub(super) fn operand(&self, memory: &Memory, value: Value) -> Result<Operand, Stop> {
        let frame = &self.frame;
        let lanes = match value {
            Value::Param(index) => frame.arguments[index as usize].clone(),
            Value::Inst(id) => frame.results[id.0 as usize].clone(),
            Value::Const(id) => self.program.constant(memory, id)?,
        };
        Ok(Operand { ty: frame.function.type_of(self.program.module, frame.body, value), lanes })
    }

    /// Evaluates a list of any length, without holding more than a run may.
    pub(super) fn operands(&self, memory: &Memory, values: &[Value]) -> Result<Vec<Operand>, Stop> {
        let mut held = 0;
        let evaluate = |&value: &Value| {
            let operand = self.operand(memory, value)?;
            held += weight(&operand.lanes);
            require(held <= MAX_WEIGHT, Obstacle::Limit("lanes in one instruction")).map(|()| operand)
        };
        values.iter().map(evaluate).collect()
    }

    fn charge_for(&mut self, value: &[Scalar]) {
        self.fuel = self.fuel.saturating_sub(weight(value) as u64 / WEIGHT_PER_FUEL);
    }

    /// Gives the current instruction its result, and moves on.
    pub(super) fn complete(&mut self, value: Vec<Scalar>) -> Result<Status, Stop> {
        self.charge_for(&value);
        let frame = &mut self.frame;
        frame.weight = frame.weight + weight(&value) - weight(&frame.results[frame.next]);
        require(frame.weight <= MAX_WEIGHT, Obstacle::Limit("live values"))?;
        frame.results[frame.next] = value;
        frame.next += 1;
        Ok(Status::Running)
    }

    fn execute(&mut self, memory: &mut Memory, hook: &mut Hook<'_>) -> Result<Status, Stop> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
        let (program, context, inst) = (self.program, self.context(), self.instruction());
        let natural = |ty| program.layout.align_of(&program.module.types, ty);
        let value = match inst.kind {
            InstKind::Alloca { ty, count, align } => vec![self.allocate(memory, ty, count, align)?],
            InstKind::Load { address, align, .. } => {
                let at = self.operand(memory, address)?;
                let align = align.unwrap_or_else(|| natural(inst.ty));
                let value = program.load(memory, program.space(at.ty), &at.lanes[0], inst.ty, align)?;
                self.annotated(memory, value, Some(address))?
            }
            InstKind::Store { value, address, align, .. } => {
                let (value, at) = (self.operand(memory, value)?, self.operand(memory, address)?);
                let align = align.unwrap_or_else(|| natural(value.ty));
                program.store(memory, program.space(at.ty), &at.lanes[0], (value.ty, &value.lanes), align)?;
                self.charge_for(&value.lanes);
                Vec::new()
            }
            InstKind::Atomic(ref atomic) => {
                let value = self.atomic(memory, atomic)?;
                self.annotated(memory, value, atomic.operands.first().copied())?
            }
            InstKind::VaArg(list) => self.next_argument(memory, &self.operand(memory, list)?, inst.ty)?,
            InstKind::IndirectBr(address, ref targets) => return self.jump_to_label(memory, address, targets),
            InstKind::Resume(_) => return Err(Stop::unknown("exception handling")),
            InstKind::Call(ref call) | InstKind::Invoke { ref call, .. } => return self.call(memory, hook, call),
            InstKind::Ret(value) => {
                let value = value.map(|value| self.operand(memory, value)).transpose()?;
                return self.leave(memory, value.map_or(Vec::new(), |value| value.lanes));
            }
            InstKind::Br(target) => return self.jump(memory, target),
            InstKind::CondBr(condition, taken, other) => {
                let holds = self.operand(memory, condition)?.lanes[0].decisive()? != 0;
                return self.jump(memory, if holds { taken } else { other });
            }
            InstKind::Switch { value, default, ref cases } => {
                return self.jump(memory, self.matching_case(memory, value, cases)?.unwrap_or(default));
            }
            InstKind::Unreachable => return Err(Undefined::Unreachable.into()),
            ref kind => context.evaluate(memory, kind, &|value| self.operand(memory, value))?,
        };
        self.complete(value)
    }

    fn allocate(
        &mut self,
        memory: &mut Memory,
        ty: TypeId,
        count: Option<Value>,
        align: Option<u64>,
    ) -> Result<Scalar, Stop> {
        let (layout, types) = (self.program.layout, &self.program.module.types);
        let count = count.map_or(Ok(1), |count| self.operand(memory, count)?.lanes[0].decisive())?;
        let size = layout.alloc_size(types, ty).saturating_mul(count);
        let origin =
            self.frame.allocate(memory, size, align.unwrap_or_else(|| layout.preferred_align_of(types, ty)))?;
        Ok(origin.pointer(self.program.width(self.instruction().ty)))
    }

    fn matching_case(
        &self,
        memory: &Memory,
        value: Value,
        cases: &[(ConstId, BlockId)],
    ) -> Result<Option<BlockId>, Stop> {
        let value = self.operand(memory, value)?;
        let bits = value.lanes[0].settled()?;
        for &(case, target) in cases {
            if self.program.constant(memory, case)?[0].settled()? == bits {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }

    pub(super) fn jump(&mut self, memory: &Memory, target: BlockId) -> Result<Status, Stop> {
        let (body, from) = (self.frame.body, self.frame.block);
        let start = body.blocks[target.0 as usize].insts.start as usize;
        let incoming = body.insts[start..].iter().map_while(|inst| match &inst.kind {
            InstKind::Phi(edges) => edges.iter().find(|(_, block)| *block == from).map(|(value, _)| *value),
            _ => None,
        });
        // All are read before any is written, because one phi may use another's last value.
        let values = self.operands(memory, &incoming.collect::<Vec<_>>())?;
        (self.frame.block, self.frame.next) = (target, start);
        for value in values {
            self.complete(self.context().pass(value.lanes))?;
        }
        Ok(Status::Running)
    }
}

impl Frame<'_> {
    pub fn allocate(&mut self, memory: &mut Memory, size: u64, align: u64) -> Result<Origin, Stop> {
        require(size <= MAX_STACK_OBJECT_BYTES, Obstacle::Limit("bytes in a stack object"))?;
        let origin = memory.add_hidden(Region::new(Vec::new(), true), size, align)?;
        self.objects.push(origin.region);
        Ok(origin)
    }
}
