//! Lessons: a few steps that each set up the page, and claim something that the tests check. They are in `lessons/`.

use crate::{Outcome, Report, Request, Scene, examples};
use serde::{Deserialize, Serialize};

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
    /// What the reader is asked to bring about.
    pub goal: Option<Claim>,
    /// What the text says of the step's own report.
    #[serde(skip)]
    pub claim: Claim,
    /// A request that reaches the goal.
    #[serde(skip)]
    pub solution: Option<Request>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    /// The IDs of rules that have a decision with that outcome.
    fired: Vec<String>,
    rejected: Vec<String>,
    off: Vec<String>,
    /// Pieces of the assembly.
    shows: Vec<String>,
    lacks: Vec<String>,
    /// Pieces of the decisions' reasons, or of the diagnostics.
    says: Vec<String>,
    /// Whether something is refused. Unless this is set, nothing may be.
    is_refused: bool,
}

/// How a reader's work stands to a goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    Open,
    /// It looks like an answer and is none, for this reason.
    Missed(String),
    Reached,
}

type Test<'a> = dyn Fn(&str) -> bool + 'a;

impl Claim {
    pub fn judge(&self, request: &Request) -> Progress {
        if self.unmet(&crate::compile(request)).is_empty() { Progress::Reached } else { Progress::Open }
    }

    /// The parts that do not hold, in words.
    pub fn unmet(&self, report: &Report) -> Vec<String> {
        let has = |id: &str, outcome| {
            report.decisions.iter().any(|found| found.outcome == outcome && report.rules[found.rule as usize].id == id)
        };
        let reasons = report.decisions.iter().map(|decision| &decision.reason);
        let words = reasons.chain(report.diagnostics.iter().map(|diagnostic| &diagnostic.message));
        let tests: [(_, _, &Test); 6] = [
            ("fired", &self.fired, &|id| has(id, Outcome::Fired)),
            ("rejected", &self.rejected, &|id| has(id, Outcome::Rejected)),
            ("off", &self.off, &|id| has(id, Outcome::Off)),
            ("shows", &self.shows, &|piece| report.assembly.contains(piece)),
            ("lacks", &self.lacks, &|piece| !report.assembly.contains(piece)),
            ("says", &self.says, &|piece| words.clone().any(|text| text.contains(piece))),
        ];
        let mut unmet = Vec::new();
        for (name, items, holds) in tests {
            unmet.extend(items.iter().filter(|item| !holds(item)).map(|item| format!("{name} {item}")));
        }
        if report.diagnostics.iter().any(|diagnostic| diagnostic.is_error()) != self.is_refused {
            unmet.push(format!("is_refused = {}", self.is_refused));
        }
        unmet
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
    claim: Claim,
    goal: Option<Claim>,
    solution: Option<Setup>,
}

/// Changes to a request.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Setup {
    /// A file in `showcase/`, which brings its target.
    example: Option<String>,
    target: Option<String>,
    /// Pieces of the text, each with what replaces it.
    edits: Vec<(String, String)>,
    off: Vec<String>,
    on: Vec<String>,
    rules: Option<String>,
}

impl Setup {
    fn applied_to(&self, request: &Request) -> Request {
        let mut request = self.example.as_deref().and_then(examples::in_file).unwrap_or_else(|| request.clone());
        request.target = self.target.clone().or(request.target);
        request.rules = self.rules.clone().or(request.rules);
        request.source = self.edits.iter().fold(request.source, |text, (old, new)| text.replace(old, new));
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
    let start = setup.applied_to(&Request::default());
    let step = |WrittenStep { text, setup, scene, ask, claim, goal, solution }| {
        let request = setup.applied_to(&start);
        let asked_at = ask.and_then(|ir| request.source.find(&ir)).map(|at| at as u32);
        let (text, solution) = (text.replace('\n', " "), solution.map(|setup| setup.applied_to(&request)));
        Step { text, request, scene: Scene { asked_at, ..scene }, goal, claim, solution }
    };
    Lesson { id, title, summary, steps: steps.into_iter().map(step).collect() }
}
