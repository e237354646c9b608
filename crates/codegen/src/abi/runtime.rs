//! Calls of the runtime library, for what a target has no instruction for.

use super::{Convention, Location, Part, Passing, Placement};
use crate::graph::{CallSite, Symbol, op};
use crate::mir::SlotKind;
use crate::rewrite::Builder;
use crate::target::Machinery;
use whyasm_ir::Extension;
use whyasm_rules::{NodeId, Op, Ty};

/// The runtime's function for an operation, by its types: `f` and `d` are floats, `t` is `i128`.
const RUNTIME: [(Op, &str, &str); 26] = [
    (op::UDIV, "tt", "__udivti3"),
    (op::SDIV, "tt", "__divti3"),
    (op::UREM, "tt", "__umodti3"),
    (op::SREM, "tt", "__modti3"),
    (op::SITOFP, "tf", "__floattisf"),
    (op::SITOFP, "td", "__floattidf"),
    (op::UITOFP, "tf", "__floatuntisf"),
    (op::UITOFP, "td", "__floatuntidf"),
    (op::FPTOSI, "ft", "__fixsfti"),
    (op::FPTOSI, "dt", "__fixdfti"),
    (op::FPTOUI, "ft", "__fixunssfti"),
    (op::FPTOUI, "dt", "__fixunsdfti"),
    (op::FREM, "ff", "fmodf"),
    (op::FREM, "dd", "fmod"),
    (op::FMA, "ff", "fmaf"),
    (op::FMA, "dd", "fma"),
    (op::FLOOR, "ff", "floorf"),
    (op::FLOOR, "dd", "floor"),
    (op::CEIL, "ff", "ceilf"),
    (op::CEIL, "dd", "ceil"),
    (op::FTRUNC, "ff", "truncf"),
    (op::FTRUNC, "dd", "trunc"),
    (op::RINT, "ff", "rintf"),
    (op::RINT, "dd", "rint"),
    (op::NEARBYINT, "ff", "nearbyintf"),
    (op::NEARBYINT, "dd", "nearbyint"),
];

/// The most values that a call pushes from registers. One with more is never made while another's are being stored.
const MAX_PUSHED: usize = 4;

impl<T: Machinery> Builder<'_, T> {
    /// The operands and site of a runtime call. It leaves the room for other calls' arguments alone, as it may come
    /// while that is being filled. Absent if the target cannot make it.
    fn runtime_operands(
        &mut self,
        convention: &dyn Convention,
        memory: NodeId,
        name: &str,
        values: &[NodeId],
        placement: &Placement,
    ) -> Option<(Vec<NodeId>, CallSite)> {
        let symbol = self.external_symbol(name);
        let callee = self.relocation(symbol, 0);
        if values.len() > MAX_PUSHED && self.graph[memory].ty == Ty::MEMORY {
            return Some(self.pass_arguments(memory, callee, values, placement));
        }
        let (mut operands, mut site) = (vec![memory, callee], CallSite::default());
        for (&value, &location) in values.iter().zip(&placement.locations) {
            match location {
                Location::Register(reg) => {
                    operands.insert(2 + site.arguments.len(), value);
                    site.arguments.push(reg);
                }
                Location::Stack(offset, _) if convention.runtime_result().is_some() => {
                    operands.push(value);
                    site.pushed.push(offset);
                }
                _ => return None,
            }
        }
        Some((operands, site))
    }

    pub fn external_symbol(&mut self, name: &str) -> u32 {
        self.graph.intern_symbol(Symbol { name: [self.habits.format.global(), name].concat(), is_local: false })
    }

    /// A call of the runtime's function for the operation `id`. It has no effects, so it is ordered like any value.
    pub(crate) fn call_runtime(&mut self, id: NodeId) -> NodeId {
        let node = self.graph[id].clone();
        let letter = |ty: Ty| {
            [(Ty::float(32), 'f'), (Ty::float(64), 'd'), (Ty::int(128), 't')]
                .iter()
                .find(|(known, _)| *known == ty)
                .map_or('?', |found| found.1)
        };
        let types: String =
            node.operands.first().map(|&first| self.graph[first].ty).into_iter().chain([node.ty]).map(letter).collect();
        let usual = || RUNTIME.iter().find(|(op, known, _)| *op == node.op && *known == types).map(|found| found.2);
        let usual = || usual().or_else(|| crate::maths::function(node.op, node.ty));
        let convention = self.target.convention(None).filter(|_| self.habits.has_runtime);
        let Some((name, convention)) =
            convention.and_then(|own| own.runtime_function(node.op, node.ty).or_else(usual)).zip(convention)
        else {
            return self.refuse(id);
        };

        let arguments: Vec<_> = node.operands.iter().map(|&operand| (operand, self.graph[operand].ty)).collect();
        self.call_function(convention, name, &arguments, node.ty).unwrap_or_else(|| self.refuse(id))
    }

    /// How a value of this type, which may be a soft float, goes to or from the runtime library. A function that
    /// `has_quad` is newer than the habit of passing halves as integers.
    fn runtime_passing(&self, convention: &dyn Convention, ty: Ty, is_result: bool, has_quad: bool) -> Option<Passing> {
        match self.is_soft(ty) {
            true if ty.bits == 16 && !has_quad && convention.runtime_takes_integer_halves() => {
                Some(Passing::new(convention, ty.as_int(), Some(Extension::Zero), is_result, false))
            }
            true => Passing::soft(convention, ty, is_result, false),
            false => Some(Passing::new(convention, ty, None, is_result, false)),
        }
    }

    /// Whether the target has no instructions for such floats, which are then held as integers.
    pub(crate) fn is_soft(&self, ty: Ty) -> bool {
        ty.is_float() && !self.types.float_bits.contains(&ty.bits)
    }

    /// Calls a runtime function that has no effects. Absent if its result would go through memory.
    pub(crate) fn call_function(
        &mut self,
        convention: &dyn Convention,
        name: &str,
        arguments: &[(NodeId, Ty)],
        ty: Ty,
    ) -> Option<NodeId> {
        let none = self.none();
        self.call_after(convention, none, name, arguments, Some(ty)).map(|(_, value)| value)
    }

    /// Calls a runtime function after `memory`, unless that is `none`. Gives the call and its result.
    pub(crate) fn call_after(
        &mut self,
        convention: &dyn Convention,
        memory: NodeId,
        name: &str,
        arguments: &[(NodeId, Ty)],
        ty: Option<Ty>,
    ) -> Option<(NodeId, NodeId)> {
        let (mut parts, mut values) = (Vec::new(), Vec::new());
        let has_quad = arguments.iter().map(|argument| argument.1).chain(ty).any(|ty| ty == Ty::float(128));
        let result = match ty {
            Some(ty) => Some(self.runtime_passing(convention, ty, true, has_quad)?),
            None => None,
        };
        let returned: Vec<Part> = result.iter().flat_map(|result| result.parts()).collect();
        let (mut places, mut hidden) = (convention.place_results(&returned), None);
        if let (None, Some(result), Ty::MEMORY) = (&places, result, self.graph[memory].ty) {
            let bytes = result.whole.bytes().into();
            let pointer = Passing::new(convention, self.stack_pointer_type(), None, false, false);
            parts.extend(pointer.parts().map(|part| Part { is_result_address: true, ..part }));
            values.push(*hidden.insert(self.stack_slot(SlotKind::Local, bytes, bytes)));
            places = Some(Vec::new());
        }
        let places = places?;
        for &(argument, ty) in arguments {
            let passing = self.runtime_passing(convention, ty, false, has_quad)?;
            parts.extend(passing.parts());
            self.cut(passing, argument, &mut values);
        }
        let placement = convention.place_arguments(&parts, false);
        let (operands, mut site) = self.runtime_operands(convention, memory, name, &values, &placement)?;
        let register = |(place, part): (&Location, &Part)| match *place {
            Location::Register(reg) => Some((reg, part.ty)),
            _ => Some((convention.runtime_result()?, part.ty)),
        };
        site.results = places.iter().zip(&returned).map(register).collect::<Option<_>>()?;
        (site.fetches_result, site.popped) = (places.contains(&Location::Pushed), convention.popped_bytes(&parts));
        site.is_runtime = true;
        let call = self.add_call(op::CALL, self.graph[memory].ty, site, &operands);
        let value = match (result, hidden) {
            (Some(result), Some(slot)) => self.load(result.whole, self.stack_access(1), call, slot, 0),
            (Some(result), None) => {
                let part = |index: u32| self.intern(op::RESULT, result.part, index.into(), &[call]);
                let values: Vec<_> = (0..result.count()).map(part).collect();
                self.uncut(result, &mut values.as_slice())
            }
            _ => call,
        };
        Some((call, value))
    }
}
