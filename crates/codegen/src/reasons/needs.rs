//! What an IR instruction's result is needed for.

use super::{Ir, listed};
use smallvec::SmallVec;
use whyasm_ir::{InstId, InstKind, Value};

/// So far a value is followed to where it ends up.
const MAX_HOPS: usize = 16;
/// So far a vector that is filled lane by lane is followed.
const MAX_LANES: usize = 64;
/// The most users of one value that are weighed.
const MAX_USERS: usize = 16;

impl Ir<'_> {
    /// What needs an instruction's result: "the sum %s and the store to %p". Absent if nothing does.
    pub fn need_for(&self, index: u32, most: usize) -> Option<String> {
        // A conversion tells a reader less than what it is for.
        let converted = |&at: &u32| match *self.users(at) {
            [only]
                if matches!(self.kind(only), InstKind::Cast(..) | InstKind::Freeze(_))
                    && !self.users(only).is_empty() =>
            {
                Some(only)
            }
            _ => None,
        };
        let value = std::iter::successors(Some(index), converted).take(MAX_HOPS).last()?;
        let (users, count) = (self.main_users(value), self.users(value).len());
        let nouns = users.iter().take(most).map(|&user| self.use_by(value, user));
        let others = (count > most).then(|| if count == most + 1 { "one other use" } else { "other uses" }.to_owned());
        (count > 0).then(|| listed(nouns.chain(others), most + 1))
    }

    /// A loop's next round comes first, and what only passes the value on last.
    fn main_users(&self, index: u32) -> SmallVec<[u32; 4]> {
        let mut users: SmallVec<[u32; 4]> = self.users(index).iter().copied().take(MAX_USERS).collect();
        users.sort_by_key(|&user| (!self.is_next_round(index, user), matches!(self.kind(user), InstKind::Phi(_))));
        users
    }

    fn is_next_round(&self, index: u32, user: u32) -> bool {
        self.is_loop_variable(user) && self.goes_back(self.block_of(index), self.block_of(user))
    }

    fn use_by(&self, index: u32, user: u32) -> String {
        match *self.kind(user) {
            InstKind::Phi(_) if self.is_next_round(index, user) => format!("the next round's {}", self.result(user)),
            InstKind::Phi(_) if !self.is_loop_variable(user) => format!("{} where paths meet", self.result(user)),
            InstKind::InsertElement { element: Value::Inst(own), index: lane, .. } if own.0 == index => {
                let next = |&at: &u32| match *self.users(at) {
                    [only] if matches!(self.kind(only), InstKind::InsertElement { .. }) => Some(only),
                    _ => None,
                };
                let whole = std::iter::successors(Some(user), next).take(MAX_LANES).last().unwrap_or(user);
                format!("lane {} of the vector {}", self.value(lane), self.result(whole))
            }
            InstKind::GetElementPtr { .. } => {
                let place = self.place(Value::Inst(InstId(user)));
                if place.starts_with(['%', '@']) { format!("the address of {place}") } else { self.gloss(user).noun }
            }
            InstKind::ICmp(..) | InstKind::FCmp(..) => {
                format!("the test {}", self.test(self.kind(user)).unwrap_or_default())
            }
            _ => self.gloss(user).noun,
        }
    }

    /// The effect or the loop variable that a value ends up in by its main users, if it does not go there at once.
    pub(super) fn destination(&self, index: u32) -> Option<String> {
        let is_call = |at: u32| matches!(self.kind(at), InstKind::Call(_)) && !self.is_intrinsic(at);
        let goes_on = |&at: &u32| at == index || !self.is_loop_variable(at) && !is_call(at);
        let hops =
            std::iter::successors(Some(index), |at| self.main_users(*at).first().copied().filter(|_| goes_on(at)));
        let way: Vec<u32> = hops.take(MAX_HOPS).collect();
        let [_, .., before, last] = way[..] else { return None };
        let end = (!goes_on(&last) || self.result(last).is_empty()).then(|| self.use_by(before, last));
        end.filter(|end| Some(end) != self.need_for(index, 1).as_ref())
    }

    pub(super) fn is_intrinsic(&self, index: u32) -> bool {
        let InstKind::Call(call) = self.kind(index) else { return false };
        self.module.named_symbol(call.callee).is_some_and(|symbol| self.module.symbol(symbol).name.starts_with("llvm."))
    }
}
