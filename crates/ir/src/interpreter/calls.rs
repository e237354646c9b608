//! Calls and returns, and the hook that stands in for functions without a body.

use super::float::Environment;
use super::memory::Place;
use super::operations::Operand;
use super::outcome::require;
use super::promises::require_returned;
use super::run::{Frame, MAX_WEIGHT, weight};
use super::{Effects, Memory, Obstacle, Outcome, Program, Promises, Run, Scalar, Status, Stop, Undefined, bulk};
use crate::{BlockId, Body, Call, Function, InstId, InstKind, Param, Signature, Span, Symbol, SymbolKind, Value};

/// What a frame weighs before it holds any value.
const FRAME_WEIGHT: usize = 8;

/// Is asked about each call to a function that has no body and is not a target-independent intrinsic.
pub type Hook<'h> = dyn FnMut(&ExternalCall<'_>, &mut Memory) -> Result<Reply, Stop> + 'h;

#[derive(Clone, Copy, Debug)]
pub struct ExternalCall<'a> {
    /// In full, as in `llvm.amdgcn.raw.buffer.load.f32`. Empty for a call of an address.
    pub name: &'a str,
    pub signature: &'a Signature,
    pub arguments: &'a [Vec<Scalar>],
    pub span: Span,
    pub callee: Callee<'a>,
    pub site: &'a Call,
    pub body: &'a Body,
    pub inst: InstId,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    Symbol(&'a Symbol),
    /// An address that no function of the module has.
    At(u64),
}

impl<'a> Callee<'a> {
    pub fn symbol(self) -> Option<&'a Symbol> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }
}

impl ExternalCall<'_> {
    pub fn effects(&self) -> Effects {
        Effects::of(self.site, self.callee.symbol())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The lanes of the result, none for `void`.
    Value(Vec<Scalar>),
    /// It means the same as the target-independent intrinsic of this name.
    Intrinsic(&'static str),
    /// Suspends the run before the call, as at a barrier that other runs have yet to reach.
    Wait,
    /// Ends the run as not run, with the callee's name.
    Unknown,
}

fn passes_alike(call: &Signature, callee: &Signature) -> bool {
    let alike = |(a, b): (&Param, &Param)| a.ty == b.ty && a.byval.is_some() == b.byval.is_some();
    let named = callee.params.iter().filter(|param| !param.is_unnamed).count();
    let enough = call.params.len() == named || callee.variadic && call.params.len() > named;
    enough
        && call.convention == callee.convention
        && call.result.ty == callee.result.ty
        && call.params.iter().zip(&callee.params[..named]).all(alike)
}

impl<'a> Run<'a> {
    pub(super) fn call(&mut self, memory: &mut Memory, hook: &mut Hook<'_>, call: &'a Call) -> Result<Status, Stop> {
        let (program, context, signature) = (self.program, self.context(), &call.signature);
        if let Some(result) = self.inline_assembly(memory, call) {
            return self.returned(memory, result?);
        }
        let callee = self.callee(memory, call.callee)?;
        let (name, declared) = callee.symbol().map_or(("", None), |symbol| (&symbol.name, symbol.function()));
        let mut operands = self.operands(memory, &call.args)?;
        let is_intrinsic = name.starts_with("llvm.");
        for (param, operand) in signature.params.iter().zip(&mut operands) {
            // An intrinsic's `align` is that of its accesses, and is checked with them.
            let promises = Promises { align: None, ..Promises::of_param(program.module, param) };
            if is_intrinsic {
                program.keep(memory, &promises, param.ty, &mut operand.lanes)?;
            } else {
                program.keep_param(memory, param, &mut operand.lanes)?;
            }
        }
        if let Some(result) = context.intrinsic(memory, name, &signature.params, &operands, &mut self.fuel) {
            return self.returned(memory, result?);
        }
        if let Some(result) = self.manage_list(memory, name, &operands) {
            result.and_then(|()| program.require_type(context.ty, &[]))?;
            return self.returned(memory, Vec::new());
        }
        let lanes = |operand: Operand| if is_intrinsic { context.receive(operand) } else { operand.lanes };
        let arguments: Vec<_> = operands.into_iter().map(lanes).collect();
        if let Some(function @ Function { body: Some(body), .. }) = declared {
            require(passes_alike(signature, &function.signature), Undefined::MismatchedCall)?;
            let (target, below) = ((function, body, &signature.params[..]), self.frame.weight);
            let frame = Frame::enter(program, memory, target, arguments, below, &mut self.fuel)?;
            self.callers.push(std::mem::replace(&mut self.frame, frame));
            return Ok(Status::Running);
        }
        let external = ExternalCall {
            name,
            signature,
            arguments: &arguments,
            span: self.position(),
            callee,
            site: call,
            body: self.frame.body,
            inst: InstId(self.frame.next as u32),
        };
        match hook(&external, memory)? {
            Reply::Value(mut value) => {
                program.require_type(context.ty, &value)?;
                require_returned(&signature.params, &arguments, &value)?;
                if let Some(declared) = declared.filter(|it| it.signature.result.ty == context.ty) {
                    program.keep_param(memory, &declared.signature.result, &mut value)?;
                    require(declared.attribute("noreturn").is_none(), Undefined::Returned)?;
                }
                self.returned(memory, context.pass(value))
            }
            Reply::Intrinsic(meaning) => {
                let operands = self.operands(memory, &call.args)?;
                let result = context.intrinsic(memory, meaning, &signature.params, &operands, &mut self.fuel);
                self.returned(memory, result.ok_or_else(|| Stop::unknown(name))??)
            }
            Reply::Wait => Ok(Status::Suspended),
            Reply::Unknown if name.is_empty() => Err(Undefined::NotAFunction.into()),
            Reply::Unknown => Err(Stop::unknown(name)),
        }
    }

    fn callee(&self, memory: &Memory, callee: Value) -> Result<Callee<'a>, Stop> {
        let module = self.program.module;
        if let Some(symbol) = module.named_symbol(callee)
            && let SymbolKind::Function(_) = module.symbol(symbol).kind
        {
            return Ok(Callee::Symbol(module.symbol(symbol)));
        }
        let pointer = self.operand(memory, callee)?;
        let place = match memory.locate(self.program.space(pointer.ty), &pointer.lanes[0], 1, 1) {
            Err(Stop::Undefined(Undefined::OutOfBounds)) => None,
            found => Some(found?),
        };
        let region = place.ok_or(Undefined::NotAFunction)?.region;
        match self.program.functions.get(&region) {
            Some(&function) => Ok(Callee::Symbol(module.symbol(function))),
            None if pointer.lanes[0].hidden().is_some() => Err(Undefined::NotAFunction.into()),
            None => pointer.lanes[0].decisive().map(Callee::At),
        }
    }

    pub(super) fn leave(&mut self, memory: &mut Memory, mut value: Vec<Scalar>) -> Result<Status, Stop> {
        let Function { signature, attributes, .. } = self.frame.function;
        require(attributes.get("noreturn").is_none(), Undefined::Returned)?;
        require_returned(&signature.params, &self.frame.arguments, &value)?;
        self.program.keep_param(memory, &signature.result, &mut value)?;
        let Some(caller) = self.callers.pop() else { return Ok(Status::Ended(Outcome::Returned(value))) };
        std::mem::replace(&mut self.frame, caller).objects.into_iter().for_each(|region| memory.release(region));
        self.returned(memory, self.context().pass(value))
    }

    /// Ends the current call. Nothing throws, so an `invoke` goes on at its first label.
    fn returned(&mut self, memory: &mut Memory, mut value: Vec<Scalar>) -> Result<Status, Stop> {
        let kind = &self.instruction().kind;
        if let InstKind::Call(call) | InstKind::Invoke { call, .. } = kind {
            require(call.attributes.get("noreturn").is_none(), Undefined::Returned)?;
            self.program.keep_param(memory, &call.signature.result, &mut value)?;
        }
        let value = self.annotated(memory, value, None)?;
        let (status, at) = (self.complete(value)?, self.frame.next - 1);
        let &InstKind::Invoke { normal, .. } = kind else { return Ok(status) };
        self.frame.next = at;
        self.jump(memory, normal)
    }
}

impl<'a> Frame<'a> {
    /// `below` is the weight of the frames that are already on the stack.
    pub fn enter(
        program: &Program<'_>,
        memory: &mut Memory,
        (function, body, params): (&'a Function, &'a Body, &'a [Param]),
        mut arguments: Vec<Vec<Scalar>>,
        below: usize,
        fuel: &mut u64,
    ) -> Result<Self, Stop> {
        let weight =
            below + FRAME_WEIGHT + body.insts.len() + arguments.iter().map(|value| weight(value)).sum::<usize>();
        require(weight <= MAX_WEIGHT, Obstacle::Limit("nested calls"))?;
        let mut frame = Self {
            function,
            body,
            floats: Environment::of(function, program.accuracy),
            params,
            arguments: Vec::new(),
            results: vec![Vec::new(); body.insts.len()],
            block: BlockId(0),
            next: 0,
            objects: Vec::new(),
            weight,
        };
        for (param, value) in function.signature.params.iter().take_while(|param| !param.is_unnamed).zip(&mut arguments)
        {
            program.keep_param(memory, param, value)?;
            for lane in value {
                *lane = frame.receive(program, memory, param, lane, fuel)?;
            }
        }
        Ok(Self { arguments, ..frame })
    }

    /// A lane of an argument as the callee sees it, after `byval`.
    fn receive(
        &mut self,
        program: &Program<'_>,
        memory: &mut Memory,
        param: &Param,
        lane: &Scalar,
        fuel: &mut u64,
    ) -> Result<Scalar, Stop> {
        let Some(ty) = param.byval else { return Ok(lane.clone()) };
        let (layout, types) = (program.layout, &program.module.types);
        let size = layout.alloc_size(types, ty);
        let source = memory.locate(program.space(param.ty), lane, size, param.align.unwrap_or(1))?;
        let copy = self.allocate(memory, size, param.align.unwrap_or_else(|| layout.align_of(types, ty)))?;
        bulk::charge(fuel, size);
        memory.write(Place { region: copy.region, offset: 0 }, memory.read(source, size)?)?;
        Ok(copy.pointer(lane.width))
    }
}
