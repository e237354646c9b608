//! `cargo xtask`: the project's chores, each in one command that installs what it needs.

mod bench;
mod departures;
mod process;
mod tools;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use process::{Result, run};
use tools::Tools;

const USAGE: &str = "\
Usage: cargo xtask COMMAND [--debug] [ARGUMENT...]

  serve        build the page quickly, serve it, and rebuild it on a change; arguments go to `trunk serve` (--port 8000)
  dist         build the page into dist/, and the npm package into target/npm/; arguments go to `trunk build`
  test         run the Rust tests, then the browser tests in Chromium, and the main flows in Firefox; arguments go to
               Playwright, for Chromium alone (--grep link)
  bench        measure the compiler and its code beside llc, on the examples, kernels, SQLite and Lua; or the compiler
               on files of IR, with its flags as one word each (big.ll --target=gfx900); with --page, the page in
               Chromium; with --estimates, time the loops on which the estimates part from llvm-mca's
  screenshots  remake docs/screenshot.png, and draw each step of each lesson into target/screenshots/
  setup        only install the tools that the page's build needs, into .tools/

  --debug      build the page as `serve` does, or the compiler likewise: quicker to build, but larger and slower
  --no-clang   with serve or dist, leave clang's 27 MB out of the page, which then shows C but cannot compile it";

fn main() -> ExitCode {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let release = arguments.extract_if(.., |argument| argument == "--debug").count() == 0;
    let (command, rest) = arguments.split_first().map_or(("", &[][..]), |(command, rest)| (command.as_str(), rest));
    let chore: fn(bool, &[String]) -> Result = match command {
        "serve" => serve,
        "dist" => |release, rest| dist(&Tools::install()?, release, rest),
        "test" => test,
        "bench" => bench,
        "screenshots" => |release, rest| in_browser("screenshots", release, rest),
        "setup" => |_, _| Tools::install().map(drop),
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    // A file's name counts from where the user is.
    let in_full =
        |word: &String| Path::new(word).canonicalize().ok().filter(|_| command == "bench")?.to_str().map(str::to_owned);
    let rest: &[String] = &rest.iter().map(|word| in_full(word).unwrap_or_else(|| word.clone())).collect::<Vec<_>>();
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    match std::env::set_current_dir(root).map_err(Into::into).and_then(|()| chore(release, rest)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Passes on all arguments but `--no-clang`, which is for `web/bundle.js`.
fn run_trunk(mut trunk: Command, arguments: &[String]) -> Result {
    let (own, others): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| *argument == "--no-clang");
    run(trunk.args(others).envs(own.first().map(|_| ("WHYASM_NO_CLANG", "1"))))
}

fn serve(_: bool, trunk_arguments: &[String]) -> Result {
    eprintln!("xtask: step 1 of 3: looking for the tools");
    let tools = Tools::install()?;
    eprintln!("xtask: step 2 of 3: compiling, which takes a few minutes the first time");
    run(&mut tools.compile_quickly())?;
    eprintln!("xtask: step 3 of 3: bundling, and then serving until Ctrl-C");
    run_trunk(tools.trunk("serve", false), trunk_arguments)
}

fn dist(tools: &Tools, release: bool, trunk_arguments: &[String]) -> Result {
    run_trunk(tools.trunk("build", release), trunk_arguments)?;
    run(tools.command("node").arg("npm/pack.js"))
}

fn test(release: bool, playwright_arguments: &[String]) -> Result {
    run(Command::new("cargo").args(["test", "--workspace"]))?;
    in_browser("test", release, playwright_arguments)?;
    // The arguments choose among Chromium's tests, and Firefox's are others.
    if !playwright_arguments.is_empty() {
        eprintln!("xtask: Firefox's tests are SKIPPED, as there are arguments for Chromium's");
    } else if let Some(mut tests) = Tools::install()?.in_firefox("test:firefox")? {
        run(&mut tests)?;
    } else {
        eprintln!("xtask: Firefox's tests are SKIPPED, as there is no Firefox on PATH or in $FIREFOX");
    }
    Ok(())
}

fn bench(release: bool, arguments: &[String]) -> Result {
    let (flags, files): (Vec<String>, Vec<String>) = arguments.iter().cloned().partition(|word| word.starts_with('-'));
    if flags == ["--estimates"] {
        return departures::compare(&bench::build(release)?);
    }
    if flags == ["--page"] {
        return in_browser("bench", release, &[]);
    }
    bench::compilers(release, &files.iter().map(PathBuf::from).collect::<Vec<_>>(), &flags)
}

fn in_browser(script: &str, release: bool, playwright_arguments: &[String]) -> Result {
    let tools = Tools::install()?;
    dist(&tools, release, &[])?;
    run(tools.in_browser(script)?.envs((!release).then_some(("QUICK_BUILD", "1"))).args(playwright_arguments))
}
