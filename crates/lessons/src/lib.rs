//! Lessons: a few steps that each set up the page, and a task at the end. They are written in `lessons/`.

mod facts;
mod goal;
mod probe;

pub use facts::Facts;

use serde::{Deserialize, Serialize};
use whyasm_core::{Request, Scene, examples};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub summary: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    pub request: Request,
    pub scene: Scene,
    /// The last step has one.
    pub goal: Option<Claim>,
}

/// That the task of a lesson is done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    lesson: String,
}

/// How a reader's work stands to a goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    /// What the task is about has not been touched.
    Open,
    /// It looks like an answer and is none, for this reason.
    Missed(String),
    Reached,
}

impl Claim {
    pub fn judge(&self, request: &Request) -> Progress {
        let task = all().into_iter().zip(goal::all()).find(|(lesson, _)| lesson.id == self.lesson);
        task.and_then(|(lesson, goal)| Some(goal.judge(&lesson.steps.last()?.request, request)))
            .unwrap_or(Progress::Open)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLesson {
    id: String,
    title: String,
    summary: String,
    /// Each step starts from this.
    setup: Setup,
    steps: Vec<WrittenStep>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenStep {
    text: String,
    setup: Setup,
    scene: Scene,
    /// The IR that "why not" asks about.
    ask: Option<String>,
}

/// Pieces of a text, each with what replaces it.
type Edits = Vec<(String, String)>;

fn edited(text: &str, edits: &Edits) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}

/// Changes to a request.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// A file in a family's `showcase/`, which brings its target.
    example: Option<String>,
    target: Option<String>,
    edits: Edits,
    off: Vec<String>,
    on: Vec<String>,
    rules: Option<String>,
}

impl Setup {
    pub fn applied_to(&self, request: &Request) -> Request {
        let example =
            self.example.as_ref().and_then(|file| examples().into_iter().find(|example| example.file == *file));
        let mut request = example.map_or_else(|| request.clone(), |example| example.request());
        request.target = self.target.clone().or(request.target);
        request.rules = self.rules.clone().or(request.rules);
        request.source = edited(&request.source, &self.edits);
        request.disabled_rules.extend_from_slice(&self.off);
        request.enabled_rules.extend_from_slice(&self.on);
        Request { explain: true, ..request }
    }
}

/// In the order in which to take them.
pub fn all() -> Vec<Lesson> {
    let written: Vec<WrittenLesson> = serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/lessons.json")))
        .expect("the tests read the same lessons");
    written.into_iter().map(lesson).collect()
}

fn lesson(WrittenLesson { id, title, summary, setup, steps }: WrittenLesson) -> Lesson {
    let (start, count) = (setup.applied_to(&Request::default()), steps.len());
    let step = |(WrittenStep { text, setup, scene, ask }, number)| {
        let request = setup.applied_to(&start);
        let asked_at = ask.and_then(|ir| request.source.find(&ir)).map(|at| at as u32);
        let goal = (number == count).then(|| Claim { lesson: id.clone() });
        Step { text: text.replace('\n', " "), request, scene: Scene { asked_at, ..scene }, goal }
    };
    let steps = steps.into_iter().zip(1..).map(step).collect();
    Lesson { id, title, summary, steps }
}
