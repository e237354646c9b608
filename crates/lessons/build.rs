//! Gathers the lessons, so that adding a file is all that it takes.

#[path = "src/answers.rs"]
mod answers;

use serde_json::Value;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=lessons");
    let mut paths = fs::read_dir("lessons")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut lessons = Vec::new();
    for path in paths {
        let lesson = toml::from_str::<Value>(&fs::read_to_string(&path)?);
        lessons.push(answers::without_answers(lesson.map_err(|error| format!("{}: {error}", path.display()))?));
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("lessons.json"), serde_json::to_string(&lessons)?)?)
}
