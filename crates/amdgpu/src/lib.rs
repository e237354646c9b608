//! The AMDGPU target: gfx900, gfx1010 and gfx1100. Its pipeline is the table in `passes`.
//!
//! A module imports only from those that are declared before it.

// What is fixed.
pub mod hardware;
mod subtarget;

// What passes share.
mod address;
mod state;

// The passes on the graph.
mod build;
mod prepare;
mod select;

mod operands;
mod reuse;

mod hoist;

// The passes on machine code.
mod allocate;
mod emit;
mod finish;
mod written_order;

mod overlap;

// Text.
mod describe;
mod print;

// The pipeline.
mod passes;
mod rules;

// Beside it: code that others wrote.
mod pasted_mir;
mod reader;

mod cost;
mod emulator;

mod family;
mod repertoire;

pub use family::Amdgpu;

#[cfg(test)]
mod tests {
    use include_dir::{Dir, DirEntry, include_dir};

    static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

    fn texts(entry: &'static DirEntry) -> Vec<&'static str> {
        match entry {
            DirEntry::Dir(folder) => folder.entries().iter().flat_map(texts).collect(),
            DirEntry::File(file) => vec![file.contents_utf8().unwrap()],
        }
    }

    /// The first names of the paths that start at the crate.
    fn imported(text: &str) -> impl Iterator<Item = &str> {
        let paths = text.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list[..list.find('}').unwrap()].split(',').collect(),
            None => vec![rest],
        });
        paths.filter_map(|path| path.trim().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next())
    }

    #[test]
    fn imports_run_one_way() {
        let declared = |line: &'static str| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';');
        let modules: Vec<&str> = include_str!("lib.rs").lines().filter_map(declared).collect();
        for (place, module) in modules.iter().enumerate() {
            let entry = SOURCES.get_entry(module).or(SOURCES.get_entry(format!("{module}.rs"))).unwrap();
            for name in texts(entry).into_iter().flat_map(imported).filter(|name| !name.is_empty()) {
                assert!(modules[..=place].contains(&name), "`{module}` imports `{name}`, which comes after it");
            }
        }
    }
}
