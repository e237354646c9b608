//! Finds the tools that build and test the page, and installs the missing ones.
//!
//! With rustup and the open internet, Trunk fetches wasm-bindgen and wasm-opt for itself. Where only package
//! registries can be reached, micromamba brings Rust for wasm, Trunk and wasm-opt, and cargo builds wasm-bindgen.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::process::{Result, output, run};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge's standard library for wasm works only with its own compiler of the same version.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

struct Browser {
    /// The variable that holds its path.
    variable: &'static str,
    /// Its names on `PATH`. The first is also Debian's package.
    programs: &'static [&'static str],
}

const CHROMIUM: Browser = Browser {
    variable: "CHROMIUM",
    programs: &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"],
};
const FIREFOX: Browser = Browser { variable: "FIREFOX", programs: &["firefox-esr", "firefox"] };

pub struct Tools {
    folder: PathBuf,
    /// `PATH`, with the folder's programs first. Native builds do not use it, and keep the user's own Rust.
    path: OsString,
}

impl Tools {
    pub fn install() -> Result<Self> {
        let folder = env::current_dir()?.join(".tools");
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([folder.join("bin")].into_iter().chain(env::split_paths(&inherited)))?;
        let tools = Self { folder, path };
        tools.install_from_conda()?;
        tools.install_wasm_target()?;
        tools.install_trunk()?;
        tools.install_wasm_bindgen()?;
        tools.install_node_modules()?;
        Ok(tools)
    }

    /// Trunk would compile the page's programs one after the other, with nothing to show how far it is.
    pub fn compile_quickly(&self) -> Command {
        let mut cargo = self.command("cargo");
        cargo.args(["build", "--package", "whyasm-web", "--target", WASM_TARGET, "--profile", "quick"]);
        cargo
    }

    pub fn trunk(&self, subcommand: &str, release: bool) -> Command {
        let mut trunk = self.command("trunk");
        trunk.arg(subcommand).args(release.then_some("--release")).args(self.has_own_wasm_opt().then_some("--offline"));
        // Trunk exits on the customary NO_COLOR=1.
        if let Some(value) = env::var_os("NO_COLOR") {
            trunk.env("NO_COLOR", (!value.is_empty()).to_string());
        }
        trunk
    }

    /// The command that runs a script of `package.json`, with Chromium for it.
    pub fn in_browser(&self, script: &str) -> Result<Command> {
        let mut tests = self.command(NPM);
        tests.args(["run", script, "--"]);
        if let Some(browser) = self.browser(&CHROMIUM)? {
            tests.env(CHROMIUM.variable, browser);
        } else {
            eprintln!("xtask: no Chromium on PATH or in $CHROMIUM; using Playwright's, in .tools/");
            let browsers = ("PLAYWRIGHT_BROWSERS_PATH", self.folder.join("browsers"));
            let install = ["exec", "--", "playwright", "install", "--only-shell", "chromium"];
            run(self.command(NPM).args(install).envs([browsers.clone()]))?;
            tests.envs([browsers]);
        }
        Ok(tests)
    }

    /// Likewise with Firefox, if there is one to be had.
    pub fn in_firefox(&self, script: &str) -> Result<Option<Command>> {
        Ok(self.browser(&FIREFOX)?.map(|browser| {
            let mut tests = self.command(NPM);
            tests.args(["run", script, "--"]).env(FIREFOX.variable, browser);
            tests
        }))
    }

    fn browser(&self, Browser { variable, programs }: &Browser) -> Result<Option<PathBuf>> {
        let installed =
            || env::var_os(variable).map(PathBuf::from).or_else(|| programs.iter().find_map(|name| self.find(name)));
        if installed().is_none() && is_root_on_debian() {
            eprintln!("xtask: no {} found; installing Debian's", programs[0]);
            run(Command::new("apt-get").arg("update"))?;
            run(Command::new("apt-get").args(["install", "-y", "--no-install-recommends", programs[0]]))?;
        }
        Ok(installed())
    }

    fn install_from_conda(&self) -> Result {
        let is_prefix = self.folder.join("conda-meta").exists();
        // micromamba will not take over a folder that something else has made.
        if self.find("micromamba").is_none() || (self.folder.exists() && !is_prefix) {
            return Ok(());
        }
        let wanted: [(bool, &[&str]); 3] = [
            (!self.has_wasm_target(), &CONDA_RUST),
            (self.find("trunk").is_none(), &["trunk", "binaryen"]),
            (self.find("node").is_none(), &["nodejs"]),
        ];
        let missing: Vec<_> = wanted.iter().filter(|(missing, _)| *missing).flat_map(|(_, names)| *names).collect();
        if missing.is_empty() {
            return Ok(());
        }
        eprintln!("xtask: installing the page's build tools into .tools/");
        let verb = if is_prefix { "install" } else { "create" };
        run(Command::new("micromamba")
            .args([verb, "-y", "-q", "-c", "conda-forge", "-p"])
            .arg(&self.folder)
            .args(missing))
    }

    fn install_wasm_target(&self) -> Result {
        if self.has_wasm_target() {
            return Ok(());
        }
        self.find("rustup").ok_or(format!("Rust has no {WASM_TARGET} target; install rustup or micromamba"))?;
        eprintln!("xtask: adding Rust's WebAssembly target");
        run(Command::new("rustup").args(["target", "add", WASM_TARGET]))
    }

    fn install_trunk(&self) -> Result {
        if self.find("trunk").is_some() {
            return Ok(());
        }
        eprintln!("xtask: building Trunk into .tools/, which takes a few minutes, once");
        run(self.cargo_install().args(["trunk", "--version", "^0.21", "--locked"]))
    }

    fn install_wasm_bindgen(&self) -> Result {
        let lock = fs::read_to_string("Cargo.lock")?;
        let version = locked_version(&lock, "wasm-bindgen").ok_or("Cargo.lock does not name wasm-bindgen")?;
        let found = output(self.command("wasm-bindgen").arg("--version"));
        if !self.has_own_wasm_opt() || found.is_some_and(|found| found.split(' ').nth(1) == Some(version)) {
            return Ok(());
        }
        eprintln!("xtask: building wasm-bindgen {version} into .tools/, which takes two minutes, once");
        let package = ["wasm-bindgen-cli", "--version", version, "--bin", "wasm-bindgen", "--no-default-features"];
        run(self.cargo_install().args(package))
    }

    fn install_node_modules(&self) -> Result {
        let modified = |file| fs::metadata(file).and_then(|metadata| metadata.modified()).ok();
        if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
            return Ok(());
        }
        self.find("npm").ok_or("the page's build needs Node.js 20.19 or later, with npm; install it, or micromamba")?;
        eprintln!("xtask: installing the editor, clang and the test runner into node_modules/");
        run(self.command(NPM).args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))
    }

    /// Unoptimised, as these tools take longer to build than they will ever run.
    fn cargo_install(&self) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "0").args(["install", "--debug", "--force", "--root"]).arg(&self.folder);
        cargo
    }

    fn has_wasm_target(&self) -> bool {
        let libraries = output(self.command("rustc").args(["--print", "target-libdir", "--target", WASM_TARGET]));
        libraries.is_some_and(|folder| Path::new(&folder).exists())
    }

    /// If so, Trunk is told to download nothing.
    fn has_own_wasm_opt(&self) -> bool {
        self.find("wasm-opt").is_some_and(|program| program.starts_with(&self.folder))
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        let names = [program.to_owned(), format!("{program}{}", env::consts::EXE_SUFFIX)];
        env::split_paths(&self.path)
            .flat_map(|folder| names.clone().map(|name| folder.join(name)))
            .find(|file| file.is_file())
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        // `cargo run` names its own cargo, which may not be the one that has the wasm target.
        command.env("PATH", &self.path).env_remove("CARGO");
        command
    }
}

/// As in a container, where Playwright's own browser would lack its system libraries.
fn is_root_on_debian() -> bool {
    let is_debian =
        fs::read_to_string("/etc/os-release").is_ok_and(|text| text.lines().any(|line| line == "ID=debian"));
    is_debian && output(Command::new("id").arg("-u")).as_deref() == Some("0")
}

fn locked_version<'a>(lock: &'a str, package: &str) -> Option<&'a str> {
    let heading = format!("name = \"{package}\"");
    lock.lines().skip_while(|line| *line != heading).nth(1)?.split('"').nth(1)
}

#[cfg(test)]
mod tests {
    use super::locked_version;

    #[test]
    fn a_version_is_read_from_the_package_of_exactly_that_name() {
        let lock =
            "[[package]]\nname = \"a-cli\"\nversion = \"1.0.0\"\n\n[[package]]\nname = \"a\"\nversion = \"0.2.3\"\n";
        assert_eq!(locked_version(lock, "a"), Some("0.2.3"));
        assert_eq!(locked_version(lock, "b"), None);
    }
}
