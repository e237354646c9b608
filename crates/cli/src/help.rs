//! The parts of `--help` that list what the families have.

use whyasm_core::{FamilyInfo, Language, families, presets};

fn listed(items: impl Iterator<Item = impl ToString>, word: &str) -> String {
    whyasm_core::joined(&items.map(|item| item.to_string()).collect::<Vec<_>>(), word)
}

pub fn input() -> String {
    let own = |family: &FamilyInfo| {
        let kind = if family.language? == Language::Mir { "machine IR" } else { "assembly" };
        Some(format!(", of {kind} for {}", family.name))
    };
    let others: String = families().iter().filter_map(own).collect();
    format!(
        "A file of LLVM IR, of C, C++ or OpenCL for the clang on PATH{others}, or a permalink; standard input if it is absent or `-`"
    )
}

pub fn run_pass() -> String {
    format!("The pass to run on machine IR: {}", listed(families().iter().filter_map(|family| family.pass), "or"))
}

pub fn target() -> String {
    let ids = listed(presets().iter().map(|preset| &preset.id), "or");
    format!("A preset, such as {ids}; overrides what the text says")
}

pub fn architecture() -> String {
    format!("The architecture: {}", listed(families().iter().flat_map(|family| family.architectures), "or"))
}

pub fn show_encoding() -> String {
    format!("Show each instruction's bytes, for {}", families_with_encodings())
}

pub fn families_with_encodings() -> String {
    listed(families().iter().filter(|family| family.shows_encodings).map(|family| family.name), "and")
}

pub fn model() -> String {
    let names = listed(whyasm_core::models().iter().map(|model| &model.name), "or");
    format!("The processor to estimate for, where the target leaves that open: {names}")
}
