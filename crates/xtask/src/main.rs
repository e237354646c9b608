//! `cargo xtask`: the project's chores, each in one command that installs what it needs.

mod process;
mod tools;

use std::process::{Command, ExitCode};

use process::{Result, run};
use tools::Tools;

const USAGE: &str = "\
Usage: cargo xtask COMMAND [--debug] [ARGUMENT...]

  serve   build the page, serve it, and rebuild it on a change; arguments go to `trunk serve` (--port 8000, --open)
  dist    build the page into dist/; arguments go to `trunk build`
  test    run the Rust tests, then the browser tests; arguments go to Playwright (--grep link)
  bench   build the page, and measure its size and speed in Chromium
  setup   only install the tools that the page's build needs, into .tools/

  --debug   build the page without optimising it: quicker to build, slower to run";

fn main() -> ExitCode {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    let release = arguments.extract_if(.., |argument| argument == "--debug").count() == 0;
    let (command, rest) = arguments.split_first().map_or(("", &[][..]), |(command, rest)| (command.as_str(), rest));
    let chore: fn(bool, &[String]) -> Result = match command {
        "serve" => |release, rest| run(Tools::install()?.trunk("serve", release).args(rest)),
        "dist" => |release, rest| run(Tools::install()?.trunk("build", release).args(rest)),
        "test" => test,
        "bench" => |release, rest| in_browser("bench", release, rest),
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
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    match std::env::set_current_dir(root).map_err(Into::into).and_then(|()| chore(release, rest)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}

fn test(release: bool, playwright_arguments: &[String]) -> Result {
    run(Command::new("cargo").args(["test", "--workspace"]))?;
    in_browser("test", release, playwright_arguments)
}

fn in_browser(script: &str, release: bool, playwright_arguments: &[String]) -> Result {
    let tools = Tools::install()?;
    run(&mut tools.trunk("build", release))?;
    run(tools.in_browser(script)?.args(playwright_arguments))
}
