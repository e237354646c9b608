//! Inline assembly without instructions, which people write to keep the optimiser from seeing a value.

use super::operations::Evaluated;
use super::{Memory, Run, Scalar, Stop};
use crate::{Call, ConstKind, Type, Value};

impl Run<'_> {
    /// Absent unless the callee is inline assembly. An output is the input that is tied to it, or else anything.
    pub(super) fn inline_assembly(&self, memory: &Memory, call: &Call) -> Option<Evaluated> {
        let (module, Value::Const(id)) = (self.program.module, call.callee) else { return None };
        let ConstKind::Assembly { text, constraints } = &module.constant(id).kind else { return None };
        // Elsewhere a semicolon parts statements.
        let is_gpu = module.triple.as_ref().is_some_and(|(triple, _)| triple.starts_with("amdgcn"));
        let is_idle = |line: &str| {
            line.is_empty() || line.starts_with('#') || line.starts_with("//") || is_gpu && line.starts_with(';')
        };
        let stores_a_register = |constraint: &str| constraint.starts_with("=*") && constraint != "=*m";
        if !text.lines().map(str::trim).all(is_idle) || constraints.split(',').any(stores_a_register) {
            return Some(Err(Stop::unknown("inline assembly")));
        }
        let takes_argument = |constraint: &&str| constraint.contains('*') || !constraint.starts_with(['=', '~']);
        let inputs = || constraints.split(',').filter(takes_argument).zip(&call.args);
        let is_direct = |(_, constraint): &(usize, &str)| constraint.starts_with('=') && !constraint.contains('*');
        let result = call.signature.result.ty;
        let types =
            if let Type::Struct { fields, .. } = &module.types[result] { fields.to_vec() } else { vec![result] };
        let output = |((place, _), ty): ((usize, &str), _)| {
            let tied = inputs().find(|(constraint, _)| constraint.parse() == Ok(place));
            match tied.map(|(_, &value)| self.operand(memory, value)).transpose()? {
                Some(input) if input.ty == ty => Ok(input.lanes),
                _ => Ok(self.program.lane_widths(ty)?.into_iter().map(Scalar::any).collect()),
            }
        };
        let outputs: Result<Vec<_>, Stop> =
            constraints.split(',').enumerate().filter(is_direct).zip(types).map(output).collect();
        Some(
            outputs.map(|all| all.concat()).and_then(|lanes| self.program.require_type(result, &lanes).map(|()| lanes)),
        )
    }
}
