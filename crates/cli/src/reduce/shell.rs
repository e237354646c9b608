//! Runs the user's command on a text, and ends all that it started.

use std::fmt;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use whyasm_core::MAX_TEXT_BYTES;

const SHOWN_LINES: usize = 12;

pub struct Shell<'a> {
    pub command: &'a str,
    pub limit: Duration,
}

pub enum Failure {
    System(io::Error),
    Late(Duration),
    /// Each with what it wrote to standard error.
    Status(ExitStatus, String),
    Silent(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let said = |text: &str| text.lines().take(SHOWN_LINES).flat_map(|line| ["\n  ", line]).collect::<String>();
        match self {
            Self::System(error) => write!(out, "cannot be run: {error}"),
            Self::Late(limit) => write!(out, "did not end in {} s; `--timeout` gives it longer", limit.as_secs()),
            Self::Status(status, text) => write!(out, "failed ({status}){}", said(text)),
            Self::Silent(text) => write!(out, "wrote no assembly to standard output{}", said(text)),
        }
    }
}

/// The processes of one run, which end with it.
struct Processes {
    shell: Child,
    /// It kills the group when its input closes, so also when whyasm is interrupted.
    guard: Option<Child>,
}

impl Drop for Processes {
    fn drop(&mut self) {
        _ = self.guard.as_mut().map(Child::wait);
        _ = self.shell.kill();
        _ = self.shell.wait();
    }
}

fn piped(command: &mut Command) -> io::Result<Child> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

#[cfg(unix)]
fn start(command: &str) -> io::Result<Processes> {
    use std::os::unix::process::CommandExt;
    let guard = piped(Command::new("sh").args(["-c", "read line; kill -s KILL 0"]).process_group(0))?;
    let run = |shell: &str, flags: &[&str]| {
        piped(Command::new(shell).args(flags).args(["-c", command]).process_group(guard.id() as i32))
    };
    // Without `pipefail`, which not every `sh` has, a filter hides that the compiler has crashed.
    let shell = run("bash", &["-o", "pipefail"]).or_else(|_| run("sh", &[]))?;
    Ok(Processes { shell, guard: Some(guard) })
}

#[cfg(windows)]
fn start(command: &str) -> io::Result<Processes> {
    use std::os::windows::process::CommandExt;
    Ok(Processes { shell: piped(Command::new("cmd").arg("/C").raw_arg(command))?, guard: None })
}

fn collected(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = pipe.map(|pipe| pipe.take(MAX_TEXT_BYTES as u64).read_to_end(&mut bytes));
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    receiver
}

impl Shell<'_> {
    pub fn output(&self, input: &str) -> Result<String, Failure> {
        let (started, mut processes) = (Instant::now(), start(self.command)?);
        let left = || self.limit.checked_sub(started.elapsed()).ok_or(Failure::Late(self.limit));
        let (shell, input) = (&mut processes.shell, input.to_owned());
        let pipe = shell.stdin.take();
        std::thread::spawn(move || pipe.map(|mut pipe| pipe.write_all(input.as_bytes())));
        let text = |pipe: Receiver<String>| pipe.recv_timeout(left()?).map_err(|_| Failure::Late(self.limit));
        let [out, said] = [collected(shell.stdout.take()), collected(shell.stderr.take())];
        let (out, said) = (text(out)?, text(said)?);
        loop {
            match shell.try_wait()? {
                None => std::thread::sleep(left()?.min(Duration::from_millis(1))),
                Some(status) if !status.success() => return Err(Failure::Status(status, said)),
                Some(_) if out.trim().is_empty() => return Err(Failure::Silent(said)),
                Some(_) => return Ok(out),
            }
        }
    }
}
