//! Programs to start from, each with the IR that the page's clang makes of it, so that it shows without that clang.

use crate::{made_of, of_extension};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use whyasm_core::{Program, Request, examples, presets};

/// `NAME.c` has its IR in `NAME.c.ll`.
static SHOWCASE: Dir = include_dir!("$CARGO_MANIFEST_DIR/showcase");

/// The title of each that the page offers as a start, and its file.
const STARTS: [(&str, &str); 3] = [("C", "start.c"), ("C++", "start.cpp"), ("OpenCL", "start.cl")];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub file: String,
    /// Empty unless it is offered as a start.
    pub title: String,
    /// The file of the example that it is the source of, or else empty.
    pub example: String,
    pub request: Request,
}

/// The starts come first. One that is no example's is for the first target, or in OpenCL for the first GPU.
pub fn samples() -> Vec<Sample> {
    let (examples, presets) = (examples(), presets());
    let text = |name: &str| SHOWCASE.get_file(name)?.contents_utf8().map(str::to_owned);
    let sample = |file: &str| {
        let (stem, extension) = file.rsplit_once('.')?;
        let program = Program { text: text(file)?, dialect: of_extension(extension)?, ..Program::default() };
        let example = examples.iter().find(|example| example.file == format!("{stem}.ll"));
        let usual = presets.iter().find(|preset| extension != "cl" || preset.id.starts_with("gfx"));
        let target = example.map(|example| &example.target).or(usual.map(|preset| &preset.id)).cloned();
        Some(Sample {
            file: file.to_owned(),
            title: STARTS.iter().find(|start| start.1 == file).map_or("", |start| start.0).to_owned(),
            example: example.map(|example| example.file.clone()).unwrap_or_default(),
            request: made_of(Request { source: text(&format!("{file}.ll"))?, target, ..Request::default() }, program),
        })
    };
    let others = SHOWCASE.files().filter_map(|file| file.path().to_str());
    let others = others.filter(|file| STARTS.iter().all(|start| start.1 != *file));
    STARTS.iter().map(|start| start.1).chain(others).filter_map(sample).collect()
}
