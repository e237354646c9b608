//! Says what each of the allocator's instructions carries, and what forced it.

use super::{DISPLACED, EDGE, FIXED, FOLD, HINTS, RELOAD, REPEAT, SPILL, TIED, TUPLE};
use crate::graph::op;
use crate::layout::ir_block;
use crate::mir::{Function, Inst, Opcode, Operand, Origin, Reg, RegClass, RegSet, RegisterFile, VReg};
use crate::regalloc::{Cause, Event};
use crate::view::View;
use rustc_hash::FxHashMap;
use whyasm_rules::{Attempt, NodeId};

/// For each value that edges pass, a parameter that takes it: a loop's variable, if there is one.
pub(super) type Phis = FxHashMap<NodeId, NodeId>;

pub(super) fn phis(cx: View) -> Phis {
    let graph = cx.graph;
    let edges = graph.order.iter().rev().flat_map(|&block| &graph.blocks[block as usize].successors);
    let passed = edges.flat_map(|edge| edge.args.iter().zip(&graph.blocks[edge.block as usize].params));
    let passed = passed.map(|(&value, &param)| (value, param));
    passed.clone().chain(passed.filter(|&(_, param)| cx.is_loop_variable(param))).collect()
}

pub(super) struct Teller<'t> {
    cx: View<'t>,
    function: &'t Function,
    file: &'t RegisterFile,
    event: &'t Event,
    phis: &'t Phis,
    value: NodeId,
    name: String,
    /// The registers that it goes from and to.
    from: Option<Reg>,
    to: Option<Reg>,
}

impl<'t> Teller<'t> {
    /// A folded reload has no instruction.
    pub fn attempt(
        cx: View,
        (function, file): (&Function, &RegisterFile),
        phis: &Phis,
        event: &Event,
        inst: Option<&Inst>,
    ) -> Attempt {
        // A move to a parameter that is narrower than its argument is made in the parameter's name.
        let moved = match event.need {
            Cause::Edge { param, sent, .. } if param == Some(event.vreg) => sent,
            _ => event.vreg,
        };
        let value = function.holders[moved.index()];
        let register = |at: usize| match *inst?.operands.get(at)? {
            Operand::Physical(reg) => Some(reg),
            _ => None,
        };
        let made = inst.and_then(|inst| inst.reg_defs().next()).map(|def| def.reg);
        let (from, to) = (register(1), made.or(register(0)));
        let teller = Teller { cx, function, file, event, value, name: cx.register_value(moved, value), from, to, phis };
        let is_swap = inst.is_some_and(|inst| matches!(inst.opcode, Opcode::Swap(_)));
        let swap = || "Two values need each other's registers, so they change places.".to_owned();
        let attempt = teller.tell().covering([value]).aiming(|| teller.aim());
        if is_swap { attempt.remarking(swap) } else { attempt }
    }

    fn tell(&self) -> Attempt {
        let (Self { cx, event, name, .. }, value) = (self, self.value);
        let goal = match event.need {
            Cause::Edge { param: Some(param), .. } => cx.graph.origin(self.function.holders[param.index()]),
            Cause::Edge { .. } | Cause::Awaited | Cause::Planned { .. } => cx.graph.origin(value),
            _ => cx.goal_of(event.at).or(cx.graph.origin(value)),
        };
        let attempt = |rule| cx.journal.attempt(rule, None, goal);
        let (from, to, user) = (self.register(self.from), self.register(self.to), self.user(event.at));
        let keep = || format!("keep {name}");
        match event.cause {
            Cause::FoldedReload => (cx.journal.attempt(&FOLD, event.at.node(), goal))
                .remarking(|| format!("It reads {name} from the stack, where it was spilled, which saves a reload.")),
            Cause::Repeat if let Some(need) = cx.node_of(event.at).and_then(|user| cx.operand_need(value, user)) => {
                cx.journal.attempt(&REPEAT, Some(value), goal).for_purpose(|| need.to_owned())
            }
            Cause::Repeat => (cx.journal.attempt(&REPEAT, Some(value), goal))
                .for_purpose(|| match cx.graph[cx.journal.lineage.first_form(value)].op {
                    op::LOAD => format!("{}, so it is loaded straight there from memory.", self.need()),
                    _ => format!("{}, so {to} is set to that.", self.need()),
                }),
            Cause::Reload if event.need == Cause::Lent => attempt(&RELOAD)
                .for_purpose(|| format!("The moves above have borrowed {to}, so {name} comes back to it from the stack."))
                .captioned(keep),
            Cause::Reload => attempt(&RELOAD)
                .for_purpose(|| format!("{}, but it was spilled, so it is loaded back from the stack.", self.need())),
            Cause::Parked => attempt(&DISPLACED).captioned(keep).for_purpose(|| {
                format!("Several values need each other's registers, so {name} waits in {to} for a moment, which frees {from}.")
            }),
            Cause::Lent => attempt(&SPILL)
                .for_purpose(|| format!("The next moves need a register and none is free, so {name} leaves {from} for the stack."))
                .captioned(keep),
            Cause::SpillPressure { .. } | Cause::SpillClobber => attempt(&SPILL)
                .for_purpose(|| format!("{}, so it is spilled to the stack.", self.shortage()))
                .captioned(|| format!("spill {name}")),
            Cause::Tied => attempt(&TIED).for_purpose(|| {
                format!("{user} overwrites its operand, and {name} is still needed afterwards, so it gets a copy to work on in {to}.")
            }),
            Cause::Hinted(_, wanter) => attempt(&HINTS).for_purpose(|| {
                let wish = match wanter {
                    Some(wanter) => format!("{} needs the result in {to}", self.user(wanter)),
                    None => format!("the allocator has chosen {to} for the result"),
                };
                format!("{user} overwrites its operand, and {wish}, so {name} is copied there first.")
            }),
            Cause::Fixed(_) | Cause::Tuple(_) => attempt(if matches!(event.cause, Cause::Fixed(_)) { &FIXED } else { &TUPLE })
                .for_purpose(|| format!("{}, so it is copied there from {from}.", self.need())),
            Cause::Displaced(_) => attempt(&DISPLACED).for_purpose(|| self.displacement()).captioned(keep),
            Cause::Planned { makes_room: true } => attempt(&DISPLACED).captioned(keep).for_purpose(|| {
                format!("{name} arrives in {from}, but the allocator has planned that for another value and {to} for this one, so it moves.")
            }),
            Cause::Planned { makes_room: false } => attempt(&DISPLACED).captioned(keep).for_purpose(|| {
                format!("The allocator plans one register for a value's whole life. For {name} that is {to}, so it moves there from {from}, where it arrives.")
            }),
            Cause::Edge { .. } | Cause::Awaited if self.to.is_none() => attempt(&SPILL)
                .for_purpose(|| format!("The code that follows expects {name} on the stack, as it is on another way there."))
                .captioned(|| format!("spill {name}")),
            Cause::Edge { param: Some(_), .. } => {
                attempt(&EDGE).for_purpose(|| format!("{}, so it is copied there from {from}.", self.need()))
            }
            Cause::Edge { .. } | Cause::Awaited => attempt(&EDGE)
                .for_purpose(|| format!("{}, so it is copied there from {from}.", self.need()))
                .captioned(keep),
        }
    }

    fn aim(&self) -> String {
        let Self { cx, event, .. } = self;
        let place = |block| ir_block(*cx, self.function, block).and_then(|block| cx.journal.ir.block(block));
        match (event.cause, event.need) {
            (Cause::Displaced(_), _) if self.is_call(event.at) => format!("for use after {}", self.user(event.at)),
            (Cause::Displaced(_), _) => format!("to be out of the way of {}", self.user(event.at)),
            (Cause::Planned { makes_room: true }, _) => {
                format!("to keep it, as {} is planned for another value", self.register(self.from))
            }
            (Cause::Planned { .. }, _) | (_, Cause::Lent) => "for later use".to_owned(),
            (_, Cause::Edge { param: Some(param), goes_back: true, .. }) => {
                format!("as the next round's {}", cx.register_value(param, self.function.holders[param.index()]))
            }
            (_, Cause::Edge { block, param: Some(param), .. }) => {
                let phi = cx.register_value(param, self.function.holders[param.index()]);
                format!("as the value of {phi} on the way into {}", place(block).as_deref().unwrap_or("the next block"))
            }
            (_, Cause::Edge { block, param: None, .. }) => {
                format!("on the way into {}", place(block).as_deref().unwrap_or("the next block"))
            }
            (_, Cause::Awaited) => self.future().map_or("for later use".to_owned(), |phi| format!("to become {phi}")),
            (Cause::Parked, _) => "for a moment, while values trade registers".to_owned(),
            (_, Cause::SpillPressure { .. } | Cause::SpillClobber) => "on its way to the stack".to_owned(),
            (_, Cause::Tied | Cause::Hinted(..)) => format!("for {} to overwrite", self.user(event.at)),
            _ => format!("for {}", self.user(event.at)),
        }
    }

    /// The phi that takes the value.
    fn future(&self) -> Option<String> {
        let &phi = self.phis.get(&self.value)?;
        let (is_variable, name) = (self.cx.is_loop_variable(phi), self.cx.name_of(phi));
        Some(if is_variable && name.starts_with('%') { format!("the loop variable {name}") } else { name })
    }

    fn register(&self, reg: Option<Reg>) -> String {
        let info = self.function.vregs[self.event.vreg.index()];
        let width = self.file.classes[usize::from(info.class)].width;
        reg.map_or_else(|| "the stack".to_owned(), |reg| self.cx.target.register_name_for(reg, width, info.bytes))
    }

    fn is_call(&self, origin: Origin) -> bool {
        self.cx.node_of(origin).is_some_and(|node| matches!(self.cx.graph[node].op, op::CALL | op::TAIL_CALL))
    }

    /// The instruction of an origin, as the subject of a sentence.
    fn user(&self, origin: Origin) -> String {
        self.cx.node_of(origin).map_or_else(|| "the code below".to_owned(), |node| self.cx.instruction_for(node))
    }

    /// Who wants the value in its new register. The value is the last thing that "it" can mean.
    fn need(&self) -> String {
        let Self { cx, event, name, .. } = self;
        let (to, user) = (self.register(self.to), self.user(event.at));
        let is_return = cx.node_of(event.at).is_some_and(|node| cx.graph[node].op == op::RET);
        match event.need {
            Cause::Fixed(_) if is_return => format!("The calling convention returns {name} to the caller in {to}"),
            Cause::Fixed(reg) if cx.node_of(event.at).is_some_and(|call| cx.count_register(call) == Some(reg)) => {
                format!(
                    "{user} has variable arguments, and is told in {to} that {name} of them are in vector registers"
                )
            }
            Cause::Fixed(_) if self.is_call(event.at) => {
                format!("By the calling convention, {user} takes {name} in {to}")
            }
            Cause::Fixed(_)
                if cx.node_of(event.at).is_some_and(|node| cx.target.keeps_operands_apart(cx.graph[node].op)) =>
            {
                format!("{user} needs its operands in different registers, and whyasm keeps {to} for {name}")
            }
            Cause::Fixed(_) => format!("{user} can take {name} only in {to}"),
            Cause::Tuple(_) => {
                format!("{user} takes wide operands in consecutive registers, and needs {name} in {to}")
            }
            Cause::Tied | Cause::Hinted(..) => format!("{user} overwrites its operand, and starts from {name} in {to}"),
            Cause::Edge { block, param: Some(param), goes_back, .. } => self.phi_need(block, param, goes_back, &to),
            Cause::Edge { block, param: None, .. } => {
                let place = ir_block(*cx, self.function, block).and_then(|block| cx.journal.ir.block(block));
                format!(
                    "Paths meet at {}, and all must bring {name} in {to}",
                    place.as_deref().unwrap_or("the next block")
                )
            }
            Cause::Awaited => match self.future() {
                Some(phi) => format!("{name} will become {phi}, and the allocator keeps it in {to} until then"),
                None => format!("Later code takes {name}, or a value that grows out of it, in {to}"),
            },
            Cause::SpillPressure { .. } | Cause::SpillClobber => {
                format!("{name} passes through {to} on its way to a stack slot")
            }
            _ => format!("{user} needs {name} in a register, {to}"),
        }
    }

    fn phi_need(&self, block: u32, param: VReg, goes_back: bool, to: &str) -> String {
        let (cx, holder) = (self.cx, self.function.holders[param.index()]);
        let (ir, phi) = (&cx.journal.ir, cx.register_value(param, holder));
        // The IR's name for what a whole phi takes may have been lost on the way, where two values shared their code.
        let is_whole = |&goal: &u32| cx.written_name(self.value).is_none() && ir.result(goal) == phi;
        let written = cx.graph.origin(holder).filter(is_whole).and_then(|goal| ir.incoming(goal, goes_back));
        let name = written.as_ref().unwrap_or(&self.name);
        let place = ir_block(cx, self.function, block).and_then(|block| ir.block(block));
        let place = place.as_deref().unwrap_or("the next block");
        match cx.is_loop_variable(holder) {
            _ if *name == phi => format!("Paths meet at {place}, and all must bring {name} in {to}"),
            _ if goes_back => format!("The loop at {place} keeps {phi} in {to}, and in the next round that is {name}"),
            true => format!("The loop at {place} keeps {phi} in {to}, and in the first round that is {name}"),
            false => format!("{place} expects {phi} in {to} whichever way it is reached, and from here that is {name}"),
        }
    }

    fn displacement(&self) -> String {
        let Self { event, name, .. } = self;
        let (from, to, user) = (self.register(self.from), self.register(self.to), self.user(event.at));
        let outlasts_calls = |reg| self.function.clobbers.iter().all(|destroyed| !destroyed.contains(reg));
        match self.to {
            Some(reg) if self.is_call(event.at) && (self.file.callee_saved.contains(reg) || outlasts_calls(reg)) => {
                format!(
                    "{name} is still needed after {user}, which may change {from} but keeps {to}, so it moves there."
                )
            }
            _ => format!("{name} is in {from}, which {user} needs for another value, so it moves to {to}."),
        }
    }

    /// Why no register can keep the value.
    fn shortage(&self) -> String {
        let Self { event, name, .. } = self;
        let RegClass { name: class, order, .. } =
            &self.file.classes[usize::from(self.function.vregs[event.vreg.index()].class)];
        let user = self.user(event.at);
        let changes_all = |changed: &RegSet| order.iter().all(|&reg| changed.contains(reg));
        let culprits =
            self.function.clobbers.iter().filter(|changed| self.from.is_some_and(|reg| changed.contains(reg)));
        match event.cause {
            Cause::SpillPressure { live, available } if live > available => {
                format!("Around {user}, up to {live} values compete for {available} {class}, and {name} can wait")
            }
            Cause::SpillPressure { live, available } => format!(
                "Around {user}, whyasm's allocator finds no register that can keep {name}, though only {live} of {available} {class} are in use"
            ),
            _ if self.is_call(event.at) && culprits.map(changes_all).min() == Some(true) => {
                format!("{name} is still needed after {user}, which may change all the {class}")
            }
            _ => format!("{name} is still needed after {user}, and none of the {class} that it leaves alone is free"),
        }
    }
}
