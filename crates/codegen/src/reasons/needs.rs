//! What an IR instruction's result is needed for.

use super::{Ir, listed};
use whyasm_ir::InstKind;

/// So far a value is followed to where it ends up.
const MAX_HOPS: usize = 12;

impl Ir<'_> {
    /// What needs an instruction's result: "the sum %s and the store to %p". Absent if nothing does.
    pub fn need_for(&self, index: u32, most: usize) -> Option<String> {
        let users = self.users(index);
        let nouns = users.iter().take(most).map(|&user| self.use_by(index, user));
        let rest = std::iter::repeat_n(String::new(), users.len().saturating_sub(most));
        (!users.is_empty()).then(|| listed(nouns.chain(rest), most))
    }

    fn use_by(&self, index: u32, user: u32) -> String {
        match self.is_loop_variable(user) && self.goes_back(self.block_of(index), self.block_of(user)) {
            true => format!("the next round's {}", self.result(user)),
            false => self.gloss(user).noun,
        }
    }

    /// The effect or the loop variable that a value ends up in by its first users, if it does not go there at once.
    pub(super) fn destination(&self, index: u32) -> Option<String> {
        let goes_on = |&at: &u32| {
            at == index || !matches!(self.kind(at), InstKind::Phi(_) | InstKind::Call(_)) || self.is_intrinsic(at)
        };
        let hops = std::iter::successors(Some(index), |at| self.users(*at).first().copied().filter(|_| goes_on(at)));
        let way: Vec<u32> = hops.take(MAX_HOPS).collect();
        let [_, .., before, last] = way[..] else { return None };
        (!goes_on(&last) || self.result(last).is_empty()).then(|| self.use_by(before, last))
    }

    pub(super) fn is_intrinsic(&self, index: u32) -> bool {
        let InstKind::Call(call) = self.kind(index) else { return false };
        self.module.named_symbol(call.callee).is_some_and(|symbol| self.module.symbol(symbol).name.starts_with("llvm."))
    }
}
