//! A lecturer's lesson file, and the link that carries it.

use crate::{clang, link, read};
use std::path::Path;
use whyasm_core::{Permalink, Program, Request};
use whyasm_lessons::{Task, carried};

pub fn is_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// What a link carries of it. The files that it names lie beside it.
fn of_file(path: &Path) -> Result<String, String> {
    let load = |name: &str, target: &Request| {
        let file = path.with_file_name(name);
        let text = read(Some(&file))?;
        match file.extension().and_then(|extension| whyasm_clang::of_extension(extension.to_str()?)) {
            Some(dialect) => {
                clang::compiled(target.clone(), Program { text, dialect, ..Program::default() }, Some(&file))
            }
            None => Ok(Request { source: text, ..Request::default() }),
        }
    };
    let located = |faults: Vec<String>| faults.iter().map(|it| format!("{}: {it}", path.display())).collect::<Vec<_>>();
    carried(&read(Some(path))?, &load).map_err(|faults| located(faults).join("\nerror: "))
}

pub fn address(page: &str, path: &Path) -> Result<String, String> {
    link::at(page, &whyasm_lessons::link(of_file(path)?)?)
}

/// Takes a lesson's file, a link to it, a file that holds such a link, or the ID of a lesson of the course.
pub fn task(name: &str) -> Result<Task, String> {
    let path = Path::new(name);
    if is_file(path) && !link::is_link(name) {
        return Task::of_exercise(&of_file(path)?);
    } else if let Some(task) = Task::of_course(name).filter(|_| !path.exists()) {
        return Ok(task);
    }
    let text = if link::is_link(name) { name.to_owned() } else { read(Some(path))? };
    let link = Permalink::decode(&text).map_err(|error| error.to_string());
    link.and_then(|link| Task::of_scene(&link.scene))
        .map_err(|fault| format!("the first argument must be the exercise, but {fault}"))
}
