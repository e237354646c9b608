//! Measures the compiler, and the code that it makes, beside `llc`.

mod cost;
mod kernels;
mod programs;

use crate::process::{Result, output, run};
use cost::{Compilers, Cost};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The examples are measured on each of these that takes them.
const TARGETS: [&str; 3] = ["avx2", "gfx900", "hexagon"];
const INPUTS: &str = "crates/xtask/bench";

/// Gives the path of the command.
pub fn build(release: bool) -> Result<PathBuf> {
    run(Command::new("cargo").arg("build").args(release.then_some("--release")))?;
    let folder = PathBuf::from(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    Ok(folder.join(if release { "release" } else { "debug" }).join("whyasm"))
}

/// One of LLVM's programs, by its name with the version or without.
fn tool(name: &str) -> Option<PathBuf> {
    let names = [format!("{name}-22"), name.to_owned()];
    names.into_iter().find(|name| output(Command::new(name).arg("--version")).is_some()).map(PathBuf::from)
}

/// What turns C into IR and assembly into programs, and where those go.
struct Workshop {
    compilers: Compilers,
    clang: PathBuf,
    folder: PathBuf,
}

impl Workshop {
    fn clang(&self) -> Command {
        let mut command = Command::new(&self.clang);
        command.args(["-O2", "-w", "-fno-pic", "-I"]).arg(&self.folder);
        command
    }

    fn to_ir(&self, name: &str, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        let ir = self.folder.join(format!("{name}.ll"));
        run(self.clang().args(flags).args(["-S", "-emit-llvm"]).arg(source).arg("-o").arg(&ir))?;
        Ok(ir)
    }

    /// whyasm's build of some IR and `llc`'s, each linked with a C file.
    fn link(&self, ir: &Path, main: &str, headers: &Path) -> Result<[PathBuf; 2]> {
        let programs = ["whyasm", "llc"].map(|maker| ir.with_extension(maker));
        for (program, compiler) in programs.iter().zip([&self.compilers.whyasm].into_iter().chain(&self.compilers.llc))
        {
            let assembly = program.with_added_extension("s");
            run(Command::new(compiler).arg(ir).arg("-o").arg(&assembly))?;
            let sources = [Path::new(INPUTS).join(main), assembly];
            run(self.clang().arg("-I").arg(headers).args(sources).args(["-no-pie", "-lm", "-o"]).arg(program))?;
        }
        Ok(programs)
    }

    /// A row of the table, of which `run_time` is the last cell.
    fn row(&self, name: &str, ir: &Path, run_time: &str) -> Result<String> {
        let costs =
            self.compilers.measure_as_it_is(ir).ok_or_else(|| format!("whyasm or llc does not lower all of {name}"))?;
        Ok(format!("{} {run_time} |", cost::row(name, costs)))
    }
}

/// `flags` go to whyasm, as in `--target=gfx900`. With no files, the kernels, the programs and the examples are measured.
pub fn compilers(release: bool, files: &[PathBuf], flags: &[String]) -> Result {
    let compilers = Compilers { whyasm: build(release)?, llc: tool("llc") };
    let title = if compilers.llc.is_some() { "whyasm / llc" } else { "whyasm (llc is not installed)" };
    let mut rows = Vec::new();
    for file in files {
        let refusal = || format!("whyasm or llc does not lower all of {}", file.display());
        rows.push(cost::row(&file.display().to_string(), compilers.measure(flags, file).ok_or_else(refusal)?) + " |");
    }
    if files.is_empty() {
        rows.extend(TARGETS.map(|target| examples(&compilers, target, flags)).into_iter().collect::<Result<Vec<_>>>()?);
        match tool("clang").filter(|_| compilers.llc.is_some()) {
            Some(clang) => {
                let workshop = Workshop { folder: compilers.whyasm.with_file_name("bench"), compilers, clang };
                std::fs::create_dir_all(&workshop.folder)?;
                rows.extend(kernels::rows(&workshop)?.into_iter().chain(programs::rows(&workshop)?));
            }
            None => eprintln!("xtask: the kernels, SQLite and Lua are SKIPPED, as they need clang and llc"),
        }
    }
    println!("| {title} | Instructions | Compile time, ms | Peak memory, MB | Run time |\n|---|---|---|---|---|");
    rows.iter().for_each(|row| println!("{row}"));
    Ok(())
}

fn examples(compilers: &Compilers, target: &str, flags: &[String]) -> Result<String> {
    let folders = Path::new("crates").read_dir()?.flatten().flat_map(|it| it.path().join("showcase").read_dir());
    let files = folders.flatten().flatten().map(|entry| entry.path());
    let flags = [&[format!("--target={target}")], flags].concat();
    let in_ir = files.filter(|path| path.extension().is_some_and(|extension| extension == "ll"));
    let costs: Vec<_> = in_ir.filter_map(|path| compilers.measure(&flags, &path)).collect();
    let both = |a: (Cost, Option<Cost>), b: (Cost, Option<Cost>)| (a.0.and(b.0), a.1.zip(b.1).map(|(a, b)| a.and(b)));
    let total = costs.iter().copied().reduce(both).unwrap_or_default();
    Ok(cost::row(&format!("{} examples on {target}", costs.len()), total) + " |")
}
