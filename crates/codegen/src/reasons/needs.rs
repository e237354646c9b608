//! What an IR instruction's result is needed for.

use super::Ir;
use whyasm_ir::{Arrange, BinaryOp, InstId, InstKind, Value};

/// So far a value is followed to where it ends up.
const MAX_HOPS: usize = 16;
/// So far a vector that is filled lane by lane is followed.
const MAX_LANES: usize = 64;
/// The most users of one value that are weighed.
const MAX_USERS: usize = 16;
/// So many users without code are followed to one that has some.
const MAX_FOLDED: u32 = 2;

/// What has become of the IR's instructions, as far as one value is concerned.
pub(super) struct Code<'c> {
    readers: &'c [u32],
    has_code: &'c dyn Fn(u32) -> bool,
}

/// An instruction that reads a value, or a conversion of it.
#[derive(Clone, Copy)]
pub(super) struct Need {
    value: u32,
    user: u32,
}

impl Ir<'_> {
    /// What needs a machine instruction's result, the most telling first: "the sum %s", "the store to %p".
    /// It was made for the IR instruction `index`, and the code of `readers` reads it.
    pub(super) fn needs_among(&self, index: u32, readers: &[u32], has_code: &dyn Fn(u32) -> bool) -> Vec<Need> {
        if readers.contains(&index) {
            return self.needs(index, None);
        }
        let needs = self.needs(index, Some(&Code { readers, has_code }));
        match (needs.is_empty(), readers.is_empty()) {
            (false, _) => needs,
            (true, true) => self.needs(index, None),
            // The IR's own users work from something else, and others have come to share the value.
            (true, false) => {
                self.ordered(readers.iter().take(MAX_USERS).map(|&user| Need { value: index, user }).collect())
            }
        }
    }

    /// With `code`, only the users that really read the result count.
    pub(super) fn needs(&self, index: u32, code: Option<&Code>) -> Vec<Need> {
        let (mut needs, mut pending) = (Vec::new(), vec![(index, code)]);
        for _ in 0..MAX_HOPS {
            let Some((value, code)) = pending.pop().filter(|_| needs.len() < MAX_USERS) else { break };
            let is_served = |&&user: &&u32| code.is_none_or(|code| self.is_served(user, code, MAX_FOLDED));
            for &user in self.users(value).iter().take(MAX_USERS).filter(is_served) {
                // A conversion tells a reader less than what it is for.
                match self.kind(user) {
                    InstKind::Cast(..) | InstKind::Freeze(_) if !self.users(user).is_empty() => {
                        pending.push((user, code.filter(|code| !code.readers.contains(&user))));
                    }
                    // So does an inversion that has been folded away.
                    InstKind::Binary(BinaryOp::Xor, ..)
                        if code.is_some_and(|code| !(code.has_code)(user)) && !self.users(user).is_empty() =>
                    {
                        pending.push((user, code));
                    }
                    _ => needs.push(Need { value, user }),
                }
            }
        }
        self.ordered(needs)
    }

    /// A user without code of its own has been taken into that of its users.
    fn is_served(&self, user: u32, code: &Code, depth: u32) -> bool {
        let next = self.users(user);
        let is_end = depth == 0 || next.is_empty() || matches!(self.kind(user), InstKind::Phi(_));
        let passes_on = || is_end || next.iter().take(MAX_USERS).any(|&next| self.is_served(next, code, depth - 1));
        code.readers.contains(&user) || !(code.has_code)(user) && passes_on()
    }

    fn ordered(&self, mut needs: Vec<Need>) -> Vec<Need> {
        needs.arrange_by_key(|need| (self.weight(*need), need.user));
        needs.dedup_by_key(|need| need.user);
        needs
    }

    pub fn main_need(&self, index: u32) -> Option<String> {
        self.needs(index, None).first().map(|&need| self.noun(need))
    }

    /// A loop's next round comes first, and what only passes the value on last.
    fn weight(&self, Need { value, user }: Need) -> (bool, bool) {
        (!self.is_next_round(value, user), matches!(self.kind(user), InstKind::Phi(_)))
    }

    fn is_next_round(&self, index: u32, user: u32) -> bool {
        self.is_loop_variable(user) && self.goes_back(self.block_of(index), self.block_of(user))
    }

    pub(super) fn noun(&self, Need { value: index, user }: Need) -> String {
        match *self.kind(user) {
            InstKind::Phi(_) if self.is_next_round(index, user) => format!("the next round's {}", self.result(user)),
            InstKind::Phi(_) if self.is_loop_variable(user) => format!("the first round's {}", self.result(user)),
            InstKind::Phi(_) => {
                format!("the value of {} in {}", self.result(user), self.block(self.block_of(user)).unwrap_or_default())
            }
            InstKind::InsertElement { element: Value::Inst(own), index: place, .. } if own.0 == index => {
                let next = |&at: &u32| match *self.users(at) {
                    [only] if matches!(self.kind(only), InstKind::InsertElement { .. }) => Some(only),
                    _ => None,
                };
                let whole = std::iter::successors(Some(user), next).take(MAX_LANES).last().unwrap_or(user);
                format!("{} {} of the vector {}", self.lane, self.value(place), self.result(whole))
            }
            InstKind::GetElementPtr { .. } => {
                let place = self.place(Value::Inst(InstId(user)));
                if place.starts_with(['%', '@']) && !place.contains(' ') {
                    format!("the address of {place}")
                } else {
                    self.gloss(user).noun
                }
            }
            InstKind::ICmp(..) | InstKind::FCmp(..) => {
                format!("the test {}", self.test(self.kind(user)).unwrap_or_default())
            }
            _ => self.gloss(user).noun,
        }
    }

    /// The effect or the loop variable that a need leads to by its main users, unless it is one itself.
    pub(super) fn destination(&self, first: Need) -> Option<Need> {
        let is_call = |at: u32| matches!(self.kind(at), InstKind::Call(_)) && self.intrinsic(at).is_none();
        let is_end = |at: u32| self.is_loop_variable(at) || is_call(at) || self.result(at).is_empty();
        let next = |&Need { user: value, .. }: &Need| {
            let users = self.users(value).iter().take(MAX_USERS).filter(|_| !is_end(value));
            users.map(|&user| Need { value, user }).min_by_key(|&need| self.weight(need))
        };
        std::iter::successors(next(&first), next).take(MAX_HOPS).last().filter(|last| is_end(last.user))
    }
}
