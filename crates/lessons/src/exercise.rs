//! A lecturer's own lesson, from its file to what a link carries.

use crate::Task;
use crate::answers::without_answers;
use crate::review::review;
use crate::written::{Written, example};
use serde_json::{Value, json};
use whyasm_core::{Permalink, Request, Scene, fingerprint};

/// A longer file is refused. It is read, and its answers are run, whenever it changes.
const MAX_BYTES: usize = 1 << 20;

/// Gives the IR of a file that a setup names, and its program if it is C, for the target of this request.
pub type Loader<'a> = &'a dyn Fn(&str, &Request) -> Result<Request, String>;

/// What a link carries of a lesson's file, if all that the file claims holds. It stands by itself, and has no answers.
pub fn carried(file: &str, load: Loader) -> Result<String, Vec<String>> {
    if file.len() > MAX_BYTES {
        return Err(vec![format!("a lesson's file may have {} MiB at most", MAX_BYTES >> 20)]);
    }
    let unread = |error: toml::de::Error| vec![error.to_string().trim_end().to_owned()];
    // Read straight from the file, a slip is shown in its line.
    toml::from_str::<Written>(file).map_err(unread)?;
    let mut lesson: Value = toml::from_str(file).map_err(unread)?;
    inline_all(&mut lesson, load).map_err(|fault| vec![fault])?;
    let written = serde_json::from_str(&lesson.to_string()).map_err(|error| vec![error.to_string()])?;
    let faults = review(&written);
    if faults.is_empty() { Ok(without_answers(lesson).to_string()) } else { Err(faults) }
}

/// It opens on the first step of what [`carried`] has given. It has no assembly, as a later release's may differ.
pub fn link(exercise: String) -> Result<Permalink, String> {
    let lesson = Task::of_exercise(&exercise)?.lesson;
    let first = lesson.steps.into_iter().next().ok_or("there are no steps")?;
    let scene = Scene { lesson: Some((lesson.id, 0)), exercise: Some(exercise), ..first.scene };
    Ok(Permalink { scene, ..Permalink::new(first.request, None) })
}

/// It is no lesson's of the course, and no other exercise's.
pub(crate) fn id(json: &str) -> String {
    format!("exercise-{}", fingerprint(json))
}

/// A later release may have other examples, and a reader has none of the lecturer's files.
fn inline_all(lesson: &mut Value, load: Loader) -> Result<(), String> {
    let start = lesson.get_mut("setup").map(|setup| inline(setup, &Request::default(), load)).transpose()?;
    let (start, mut last) = (start.unwrap_or_default(), None);
    for step in lesson.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
        last = step.get_mut("setup").map(|setup| inline(setup, &start, load)).transpose()?;
    }
    for list in ["right", "wrong"] {
        for answer in lesson.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            inline(answer, last.as_ref().unwrap_or(&start), load)?;
        }
    }
    Ok(())
}

/// Gives a request with the setup's target.
fn inline(setup: &mut Value, before: &Request, load: Loader) -> Result<Request, String> {
    let own: crate::written::Setup = serde_json::from_str(&setup.to_string()).map_err(|error| error.to_string())?;
    let (request, Some(fields)) = (own.unedited(before), setup.as_object_mut()) else { return Ok(before.clone()) };
    let mut name = |key| fields.remove(key).and_then(|name| name.as_str().map(str::to_owned));
    let found = match (name("example"), name("file")) {
        (Some(name), None) => example(&name).ok_or(format!("there is no example `{name}`"))?,
        (None, Some(name)) => load(&name, &request)?,
        (None, None) => return Ok(request),
        _ => return Err("a setup has both an `example` and a `file`".to_owned()),
    };
    let given = [("source", json!(found.source)), ("program", json!(found.program)), ("target", json!(request.target))];
    for (key, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        fields.entry(key).or_insert(value);
    }
    Ok(request)
}

/// A file to start from, which sets up what a request holds.
pub fn template(request: &Request) -> String {
    // JSON's strings and lists are TOML's too, but a text reads better as it is.
    let text = |text: &str| match text.contains("'''") || text.contains(|c: char| c.is_control() && !"\n\t".contains(c))
    {
        true => json!(text).to_string().replace('\x7f', "\\u007f"),
        false => format!("'''\n{text}'''"),
    };
    let list = |ids: &[String]| (!ids.is_empty()).then(|| json!(ids).to_string());
    let options: Vec<_> = request.options.iter().map(|(name, is_on)| format!("{} = {is_on}", json!(name))).collect();
    let program = request.program.as_ref();
    let fields = [
        ("target", request.target.as_ref().map(|target| json!(target).to_string())),
        ("features", request.features.as_ref().map(|features| json!(features).to_string())),
        ("options", (!options.is_empty()).then(|| format!("{{ {} }}", options.join(", ")))),
        ("registers", request.registers.map(|most| most.to_string())),
        ("off", list(&request.disabled_rules)),
        ("on", list(&request.enabled_rules)),
        ("rules", request.rules.as_deref().map(text)),
        ("program.dialect", program.map(|it| json!(it.dialect).to_string())),
        ("program.level", program.filter(|it| !it.level.is_empty()).map(|it| json!(it.level).to_string())),
        ("program.flags", program.filter(|it| !it.flags.is_empty()).map(|it| json!(it.flags).to_string())),
        ("program.is_detached", program.filter(|it| it.is_detached || it.is_ahead()).map(|_| "true".to_owned())),
        ("program.text", program.map(|it| text(&it.text))),
        ("source", Some(text(&request.source))),
    ];
    let setup: String = fields.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))).collect();
    [include_str!("template.toml"), &setup].concat()
}
