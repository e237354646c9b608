//! Gathers the lessons, so that adding a file is all that it takes.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);

    // As JSON, the lessons need no second parser in the page's download.
    let mut lessons = Vec::new();
    for path in files(Path::new("lessons"))? {
        let lesson = toml::from_str::<serde_json::Value>(&fs::read_to_string(&path)?);
        lessons.push(lesson.map_err(|error| format!("{}: {error}", path.display()))?);
    }
    Ok(fs::write(out.join("lessons.json"), serde_json::to_string(&lessons)?)?)
}

/// In the order of their names.
fn files(directory: &Path) -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={}", directory.display());
    let mut paths = directory.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
