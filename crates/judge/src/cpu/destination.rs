//! What lies at the address that code jumps to.

use super::{Space, map, runtime, unable, wrong};
use crate::events::Target;
use crate::{Calls, Failure};
use whyasm_ir::Symbol;

/// Where a jump leads.
pub(super) enum Destination {
    Statement(usize),
    Runtime(&'static runtime::Function),
    /// A function that the IR only declares, or knows only by a pointer.
    Outside(Target),
    Caller,
}

impl Space<'_, '_> {
    pub(super) fn destination(&self, address: u64, calls: &Calls) -> Result<Destination, Failure> {
        let of_runtime = |number: usize| runtime::functions().nth(number).map(Destination::Runtime);
        if address == map::RETURN_ADDRESS {
            return Ok(Destination::Caller);
        } else if let Some(statement) = self.image.statement_at(address) {
            return Ok(Destination::Statement(statement));
        } else if let Some(found) = usize::try_from(address.wrapping_sub(map::RUNTIME) / 4).ok().and_then(of_runtime) {
            return Ok(found);
        }
        if calls.leads_outside(address) {
            return Ok(Destination::Outside(Target::At(address)));
        }
        let Some((symbol @ Symbol { name, .. }, _)) = self.symbols.iter().find(|placed| placed.1 == address) else {
            return wrong(format!("it jumps to {address:#x}, where no code is"));
        };
        if symbol.function().is_some_and(|function| function.body.is_none()) {
            return Ok(
                runtime::named(name).map_or(Destination::Outside(Target::Named(name.clone())), Destination::Runtime)
            );
        }
        let found = self.image.entry(name).map(Destination::Statement).or_else(|| of_runtime(runtime::number(name)?));
        found.map_or_else(|| unable(format!("it calls @{name}, which is not in the assembly")), Ok)
    }
}
