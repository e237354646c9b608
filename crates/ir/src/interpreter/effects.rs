//! What the attributes of a call and of its callee say that the call may do.

use crate::{Attributes, Call, Symbol};

/// What may be done to one kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    pub reads: bool,
    pub writes: bool,
}

impl Reach {
    const NONE: Self = Self { reads: false, writes: false };
    const READ: Self = Self { reads: true, writes: false };
    const WRITE: Self = Self { reads: false, writes: true };
    const BOTH: Self = Self { reads: true, writes: true };

    fn named(word: &str) -> Self {
        match word.trim() {
            "none" => Self::NONE,
            "read" => Self::READ,
            "write" => Self::WRITE,
            _ => Self::BOTH,
        }
    }

    fn and(self, other: Self) -> Self {
        Self { reads: self.reads && other.reads, writes: self.writes && other.writes }
    }

    fn or(self, other: Self) -> Self {
        Self { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub never_returns: bool,
    pub will_return: bool,
    pub never_unwinds: bool,
    /// The objects that its arguments point into.
    pub arguments: Reach,
    /// What no code of the module can reach, and `errno`.
    pub inaccessible: Reach,
    pub other: Reach,
}

/// What older IR has in the place of `memory(...)`: for arguments, inaccessible memory and the rest.
const OLD_WORDS: [(&str, [Reach; 3]); 6] = [
    ("readnone", [Reach::NONE; 3]),
    ("readonly", [Reach::READ; 3]),
    ("writeonly", [Reach::WRITE; 3]),
    ("argmemonly", [Reach::BOTH, Reach::NONE, Reach::NONE]),
    ("inaccessiblememonly", [Reach::NONE, Reach::BOTH, Reach::NONE]),
    ("inaccessiblemem_or_argmemonly", [Reach::BOTH, Reach::BOTH, Reach::NONE]),
];

/// From the text in the brackets of `memory(read, argmem: readwrite)`.
fn reaches(text: &str) -> [Reach; 3] {
    let parts = || text.split(',').map(|part| part.split_once(':').unwrap_or(("", part)));
    let stated = |kind: &str| parts().find(|(name, _)| name.trim() == kind).map(|(_, word)| Reach::named(word));
    let other = stated("").unwrap_or(Reach::NONE);
    let of = |kind| stated(kind).unwrap_or(other);
    [of("argmem"), of("inaccessiblemem").or(of("errnomem")), other]
}

impl Effects {
    /// Both the call and the callee, if that is known, limit them.
    pub fn of(call: &Call, callee: Option<&Symbol>) -> Self {
        let lists = || callee.and_then(Symbol::function).map(|it| &it.attributes).into_iter().chain([&call.attributes]);
        let has = |name| lists().any(|list: &Attributes| list.get(name).is_some());
        let old = OLD_WORDS.iter().filter(|(word, _)| has(word)).map(|&(_, limit)| limit);
        let limits = lists().filter_map(|list| list.get("memory")).map(reaches).chain(old);
        let [arguments, inaccessible, other] =
            limits.fold([Reach::BOTH; 3], |all, limit| std::array::from_fn(|kind| all[kind].and(limit[kind])));
        Self {
            never_returns: has("noreturn"),
            will_return: has("willreturn"),
            never_unwinds: has("nounwind"),
            arguments,
            inaccessible,
            other,
        }
    }
}
