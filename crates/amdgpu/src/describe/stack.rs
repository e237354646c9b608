//! How much private memory a kernel needs, with all that it may call.

use super::Printed;
use crate::state::frame::Callee;
use crate::subtarget::abi::Entry;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stack {
    /// For each lane, along the deepest chain of calls that the module shows.
    pub bytes: u64,
    /// A chain may go deeper: round a cycle, through a pointer, or into another module.
    pub is_open: bool,
}

/// What is allowed for an open stack where the runtime cannot be asked to choose.
const GUESSED_BYTES: u64 = 16 << 10;

impl Stack {
    /// Code objects of version 4 cannot say that a stack is open.
    pub fn closed_by_guess(self) -> Self {
        Self { bytes: self.bytes + if self.is_open { GUESSED_BYTES } else { 0 }, is_open: false }
    }
}

/// The stack of each of a module's functions. An alias may stand for any of them.
pub fn measure(functions: &[Printed], aliases: &[String]) -> Vec<Stack> {
    if !functions.iter().any(|function| function.state.frame.makes_calls()) {
        return functions.iter().map(|function| Stack { bytes: function.state.frame.bytes, is_open: false }).collect();
    }
    // Two more stand for what the module does not define, and for what a pointer may reach.
    let (foreign, any) = (functions.len(), functions.len() + 1);
    let defined = functions.iter().map(|function| function.name.as_str()).zip(0..);
    let numbers: FxHashMap<&str, usize> = defined.chain(aliases.iter().map(|name| (name.as_str(), any))).collect();
    let number = |callee: &Callee| match callee {
        Callee::Named(name) => numbers.get(name.as_str()).copied().unwrap_or(foreign),
        Callee::Unknown => any,
    };
    let mut callees: Vec<Vec<usize>> =
        functions.iter().map(|function| function.state.frame.callees.iter().map(number).collect()).collect();
    let callable = (0..foreign).filter(|&number| functions[number].gpu.abi.entry == Entry::Function);
    callees.extend([Vec::new(), callable.chain([foreign]).collect()]);

    let (mut stacks, mut is_seen) = (vec![None::<Stack>; callees.len()], vec![false; callees.len()]);
    stacks[foreign] = Some(Stack { bytes: 0, is_open: true });
    let mut waiting: Vec<(usize, bool)> = (0..foreign).map(|number| (number, false)).collect();
    // Kernels are taken first, so that a cycle is cut where it closes for them.
    waiting.sort_by_key(|&(number, _)| functions[number].gpu.abi.entry.is_launched());
    while let Some((number, is_ready)) = waiting.pop() {
        if is_ready {
            // A callee without an answer yet is one of this function's callers.
            let below = || callees[number].iter().map(|&callee| stacks[callee]);
            let own = functions.get(number).map_or(0, |function| function.state.frame.bytes);
            stacks[number] = Some(Stack {
                bytes: own + below().flatten().map(|stack| stack.bytes).max().unwrap_or(0),
                is_open: below().any(|stack| stack.is_none_or(|stack| stack.is_open)),
            });
        } else if number != foreign && !std::mem::replace(&mut is_seen[number], true) {
            waiting.push((number, true));
            waiting.extend(callees[number].iter().map(|&callee| (callee, false)));
        }
    }
    stacks.into_iter().take(foreign).flatten().collect()
}
