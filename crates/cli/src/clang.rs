//! C, C++ and OpenCL as input, through the installed clang.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use whyasm_clang::{Clang, arguments, headers, made_of, tidied};
use whyasm_core::{Program, Request};

/// Names another clang than the one on `PATH`.
const VARIABLE: &str = "CLANG";
/// It is the whole message, so that the exit status can tell it from bad usage.
pub const REFUSED: &str = "clang made no IR, so nothing was lowered";

/// The request with the program, and with its IR for the request's target. Clang's diagnostics go to standard error.
pub fn compiled(request: Request, program: Program, path: Option<&Path>) -> Result<Request, String> {
    let failed = |error: std::io::Error| format!("cannot run clang: {error}");
    let folder = tempfile::tempdir().map_err(failed)?;
    headers().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text)).map_err(failed)?;
    let name = std::env::var_os(VARIABLE).filter(|name| !name.is_empty()).unwrap_or("clang".into());
    let mut command = Command::new(&name);
    command.args(arguments(&request, &program, Clang::Installed, &folder.path().to_string_lossy())?).args(["-o", "-"]);
    // Clang reads no UTF-16, and a pipe has been read already. Their headers are still to be found.
    let folder_of_file = path.and_then(Path::parent).map(|folder| Path::new(".").join(folder));
    command.args(folder_of_file.iter().flat_map(|folder| [Path::new("-iquote"), folder]));
    let path = path.filter(|path| path.is_file() && std::fs::read(path).is_ok_and(|bytes| !bytes.contains(&0)));
    let mut input = tempfile::tempfile().map_err(failed)?;
    input.write_all(program.text.as_bytes()).and_then(|()| std::io::Seek::rewind(&mut input)).map_err(failed)?;
    let output = command.arg("--").arg(path.unwrap_or(Path::new("-"))).stdin(input).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!(
            "there is no `{}` on PATH, and whyasm needs one to make IR of C; install clang, name it in ${VARIABLE}, or give LLVM IR",
            name.display()
        ),
        _ => failed(error),
    })?;
    if !output.status.success() {
        return Err(REFUSED.to_owned());
    }
    let source = tidied(&String::from_utf8_lossy(&output.stdout));
    Ok(made_of(Request { source, language: None, ..request }, program))
}
