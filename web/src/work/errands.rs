//! What the scripts of `web/js/later/` ask of the whole engine. Each errand and each answer is JSON text.

use serde::Deserialize;
use serde_json::{Value, json};
use whyasm_clang::{Clang, NOTICES, arguments, file_name, headers, notices, remarks, settings, tidied};
use whyasm_core::Request;

/// Where clang is to find the headers that it is lent.
const HEADERS: &str = "libc";
const NO_FILES: &str = "the page cannot read a `file`: put its text in `source`, or make the link with `whyasm link`";

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Errand {
    /// How clang makes the IR of the request's program.
    Command(Box<Request>),
    /// The folder of headers, by its name.
    Headers(()),
    /// What clang has made of a text in a file, and what it has said.
    Result { ir: Option<String>, output: String, file: String, text: String },
    /// A lesson's file to start from.
    Template(Box<Request>),
    /// The link to the exercise in this file, or its faults.
    Exercise(String),
}

pub fn run(errand: &str) -> String {
    answer(serde_json::from_str(errand).expect("the page posts an errand")).to_string()
}

fn answer(errand: Errand) -> Value {
    match errand {
        Errand::Command(request) => {
            let program = request.program.clone().unwrap_or_default();
            let (file, settings) = (file_name(program.dialect), settings(&request, &program));
            match arguments(&request, &program, Clang::Bundled, HEADERS) {
                Ok(arguments) => json!({ "file": file, "settings": settings, "arguments": arguments }),
                Err(fault) => json!({ "file": file, "settings": settings, "fault": fault }),
            }
        }
        Errand::Headers(()) => {
            let mut folder = Value::from_iter(headers());
            folder[NOTICES] = Value::from_iter(notices());
            json!({ HEADERS: folder })
        }
        Errand::Result { ir, output, file, text } => {
            json!({ "ir": ir.as_deref().map(tidied), "remarks": remarks(&output, &file, &text) })
        }
        Errand::Template(request) => whyasm_lessons::template(&request).into(),
        Errand::Exercise(file) => {
            let link = |exercise| whyasm_lessons::link(exercise)?.encode().map_err(|error| error.to_string());
            let exercise = whyasm_lessons::carried(&file, &|_, _| Err(NO_FILES.to_owned()));
            match exercise.and_then(|exercise| link(exercise).map_err(|fault| vec![fault])) {
                Ok(fragment) => json!({ "fragment": fragment, "faults": [] }),
                Err(faults) => json!({ "faults": faults }),
            }
        }
    }
}
