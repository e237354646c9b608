//! Gathers the lessons, so that adding a file is all that it takes.

use serde_json::{Value, json};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let (mut lessons, mut goals, mut tests) = (Vec::new(), Vec::new(), Vec::new());
    for path in files(Path::new("lessons"))? {
        let lesson = toml::from_str::<Value>(&fs::read_to_string(&path)?);
        let mut lesson = lesson.map_err(|error| format!("{}: {error}", path.display()))?;
        let steps = lesson["steps"].as_array_mut().into_iter().flatten();
        let claims: Vec<_> = steps.map(|step| take(step, "claim")).collect();
        tests.push(
            json!({ "claims": claims, "right": take(&mut lesson, "right"), "wrong": take(&mut lesson, "wrong") }),
        );
        goals.push(take(&mut lesson, "goal").ok_or(format!("{} has no goal", path.display()))?);
        lessons.push(lesson);
    }
    // As JSON, the lessons need no second parser in the page's download. What only the tests read stays out of it.
    for (name, list) in [("lessons.json", lessons), ("goals.json", goals), ("lesson-tests.json", tests)] {
        fs::write(out.join(name), serde_json::to_string(&list)?)?;
    }
    Ok(())
}

fn take(table: &mut Value, key: &str) -> Option<Value> {
    table.as_object_mut()?.remove(key)
}

/// In the order of their names.
fn files(directory: &Path) -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={}", directory.display());
    let mut paths = directory.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
