//! The one list of the families, and the back ends that a program links.

use crate::Language;
use std::cell::Cell;
use std::sync::LazyLock;
use whyasm_codegen::regalloc::{Checker, check};
use whyasm_family::{BackEnd, Costing, Emulation, Family, FrontEnd, Notation, OwnLanguage, Repertoire, fault};
use whyasm_ir::Diagnostic;
use whyasm_pasted::Languages;
use whyasm_pasted::assembly::Dialect;

/// Each of a family's traits gets a list of its own, so that the linker can leave out those that are not called.
macro_rules! list {
    ($($family:path),*) => {
        pub(crate) const FAMILIES: &[&dyn Family] = &[$(&$family),*];
        pub(crate) const NOTATIONS: &[&dyn Notation] = &[$(&$family),*];
        pub(crate) const REPERTOIRES: &[&dyn Repertoire] = &[$(&$family),*];
        pub(crate) const FRONT_ENDS: &[&dyn FrontEnd] = &[$(&$family),*];
        const BACK_ENDS: &[&dyn BackEnd] = &[$(&$family),*];
        const COSTINGS: &[&dyn Costing] = &[$(&$family),*];
        const EMULATIONS: &[&dyn Emulation] = &[$(&$family),*];

        /// The files of examples, one for each rule.
        pub(crate) fn rule_examples() -> impl Iterator<Item = &'static str> {
            let folders = [&whyasm_codegen::RULE_EXAMPLES, $(<$family>::rule_examples()),*];
            folders.into_iter().flat_map(|folder| folder.files()).filter_map(|file| file.contents_utf8())
        }
    };
}

// The first is taken when nothing names a target, and the page opens on its first showcase.
list![whyasm_x86::X86, whyasm_amdgpu::Amdgpu, whyasm_hexagon::Hexagon];

pub(crate) const LANGUAGES: Languages = Languages {
    is_assembly: |line| NOTATIONS.iter().any(|notation| notation.is_own_assembly(line)),
    is_only_assembly: false,
};

pub(crate) static DIALECTS: LazyLock<Vec<&Dialect>> =
    LazyLock::new(|| EMULATIONS.iter().map(|emulation| emulation.dialect()).collect());

pub(crate) fn emulation_of(family: &dyn Family) -> &'static dyn Emulation {
    EMULATIONS.iter().copied().find(|emulation| emulation.name() == family.name()).unwrap_or(EMULATIONS[0])
}

pub(crate) fn costing_of(family: &dyn Family) -> &'static dyn Costing {
    COSTINGS.iter().copied().find(|costing| costing.name() == family.name()).unwrap_or(COSTINGS[0])
}

/// The back ends that a request may use.
pub(crate) struct BackEnds {
    linked: &'static [&'static dyn BackEnd],
    pub checker: Option<Checker>,
    has_lacked: Cell<bool>,
}

impl BackEnds {
    pub fn all() -> Self {
        Self { linked: BACK_ENDS, checker: Some(check), has_lacked: Cell::new(false) }
    }

    /// What the work gives with the first family's alone, which shows no bytes and proves no allocation. Absent if it asked for another.
    pub fn with_first<T>(work: impl FnOnce(&Self) -> T) -> Option<T> {
        const FIRST: &[&dyn BackEnd] = &[&whyasm_x86::X86_WITHOUT_BYTES];
        let first = Self { linked: FIRST, checker: None, has_lacked: Cell::new(false) };
        Some(work(&first)).filter(|_| !first.has_lacked.get())
    }

    pub fn of(&self, family: &dyn Family) -> Result<&'static dyn BackEnd, Diagnostic> {
        self.linked.iter().copied().find(|back_end| back_end.name() == family.name()).ok_or_else(|| {
            self.has_lacked.set(true);
            fault(format!("this build has no back end for {}", family.name()))
        })
    }
}

/// What a program needs to know of a family to speak of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FamilyInfo {
    /// As in [`Report::family`](crate::Report::family).
    pub name: &'static str,
    /// What `-march` takes.
    pub architectures: &'static [&'static str],
    /// The language that it reads beside IR.
    pub language: Option<Language>,
    /// What `-run-pass` takes.
    pub pass: Option<&'static str>,
    /// Whether its assembly can show the bytes of instructions.
    pub shows_encodings: bool,
}

pub fn families() -> Vec<FamilyInfo> {
    let info = |family: &&dyn Family| FamilyInfo {
        name: family.name(),
        architectures: family.architectures(),
        language: family.own_language().map(|own| own.language),
        pass: family.own_language().and_then(|own| own.pass),
        shows_encodings: family.shows_encodings(),
    };
    FAMILIES.iter().map(info).collect()
}

/// The family that reads a language other than IR.
pub(crate) fn reader_of(language: Language) -> Option<(&'static dyn Family, &'static OwnLanguage)> {
    FAMILIES.iter().find_map(|&family| Some((family, family.own_language().filter(|own| own.language == language)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use whyasm_family::Maker;
    use whyasm_rules::Product;

    #[test]
    fn each_maker_is_a_pass_rule_or_is_used_by_a_written_one() {
        for (back_end, repertoire) in BACK_ENDS.iter().zip(REPERTOIRES) {
            let set = &back_end.rulebook().as_ref().unwrap().set;
            let products: Vec<_> = set.all_variants().flat_map(|variant| variant.products(&set.vocabulary)).collect();
            for (maker, rows) in repertoire.makers() {
                let exists = match maker {
                    Maker::Function(name) => products.contains(&Product::Call(name)),
                    Maker::Operation(op) => products.contains(&Product::Operation(op)),
                    Maker::Rule(id) | Maker::Intrinsic(id, _) => {
                        set.find(id).is_some_and(|id| set.rule(id).source.is_none())
                    }
                };
                assert!(exists && !rows.is_empty(), "{}: {maker:?}", back_end.name());
            }
        }
    }
}
