//! SQLite and Lua, from the crates that carry their sources, each as one module.

use super::Workshop;
use crate::process::{Result, output};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

struct Program {
    name: &'static str,
    package: (&'static str, &'static str),
    /// The folder of the package that has its C, and what the names of the wanted files start with.
    sources: (&'static str, &'static str),
    main: &'static str,
}

const PROGRAMS: [Program; 2] = [
    Program {
        name: "SQLite 3.55",
        package: ("libsqlite3-sys", "0.41.0"),
        sources: ("sqlite3", "sqlite3."),
        main: "sqlite_main.c",
    },
    Program { name: "Lua 5.4", package: ("lua-src", "551.1.1"), sources: ("lua-5.4.9", "l"), main: "lua_main.c" },
];
const TURNS: usize = 7;

/// Has Cargo fetch a package, and gives its folder.
fn fetch(workshop: &Workshop, (name, version): (&str, &str)) -> Result<PathBuf> {
    let manifest = workshop.folder.join("Cargo.toml");
    let own = "[workspace]\n[package]\nname = 'sources'\nedition = '2024'\n[lib]\npath = 'none.rs'";
    std::fs::write(&manifest, format!("{own}\n[dependencies]\n{name} = '={version}'\n"))?;
    let listing =
        output(Command::new("cargo").args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest));
    let listing: serde_json::Value = serde_json::from_str(&listing.ok_or(format!("Cargo could not fetch {name}"))?)?;
    let package = listing["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let folder = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    Ok(folder.ok_or(format!("Cargo does not list {name}"))?.to_owned())
}

/// A file that includes all of a program's.
fn whole(folder: &Path, start: &str) -> Result<String> {
    let mut names: Vec<_> =
        folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.starts_with(start) && name.ends_with(".c"));
    names.sort();
    Ok(names.iter().map(|name| format!("#include {:?}\n", folder.join(name))).collect())
}

fn run_time(programs: &[PathBuf; 2]) -> Result<String> {
    let (mut least, mut first) = ([f64::MAX; 2], None);
    for (side, program) in programs.iter().enumerate().cycle().take(2 * TURNS) {
        let start = Instant::now();
        let printed = output(&mut Command::new(program)).ok_or(format!("{} failed", program.display()))?;
        least[side] = least[side].min(1e3 * start.elapsed().as_secs_f64());
        if *first.get_or_insert_with(|| printed.clone()) != printed {
            return Err(format!("{} prints something else than the other build", program.display()).into());
        }
    }
    Ok(format!("{:.0} / {:.0} ms = {:.2}", least[0], least[1], least[0] / least[1]))
}

pub fn rows(workshop: &Workshop) -> Result<Vec<String>> {
    let row = |Program { name, package, sources: (folder, start), main }: &Program| {
        let (folder, source) =
            (fetch(workshop, *package)?.join(folder), workshop.folder.join(format!("{}.c", package.0)));
        std::fs::write(&source, whole(&folder, start)?)?;
        // Lua's headers are read once, and must then serve its core as well as its libraries.
        let ir = workshop.to_ir(package.0, &source, &["-DLUA_CORE", "-DLUA_LIB", "-Dlvm_c", "-Dltable_c"])?;
        workshop.row(name, &ir, &run_time(&workshop.link(&ir, main, &folder)?)?)
    };
    let is_x86 = cfg!(all(target_arch = "x86_64", target_os = "linux"));
    PROGRAMS.iter().filter(|_| is_x86).map(row).collect()
}
