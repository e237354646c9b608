//! A lesson as its file has it.

use crate::facts::Facts;
use crate::goal::Goal;
use crate::{Lesson, Step, Task};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use whyasm_core::{CodeView, Program, Request, Scene, SideView, examples};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Written {
    #[serde(default)]
    pub id: String,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub part: String,
    /// Each step starts from this.
    #[serde(default)]
    pub setup: Setup,
    pub steps: Vec<WrittenStep>,
    pub goal: Goal,
    #[serde(default)]
    pub right: Vec<Setup>,
    #[serde(default)]
    pub wrong: Vec<Setup>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WrittenStep {
    text: String,
    pub setup: Setup,
    scene: Scene,
    /// The IR that "why not" asks about.
    ask: Option<String>,
    look: Option<Look>,
    pub claim: Option<Facts>,
}

/// A part of the page.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Look {
    Program,
    Ir,
    Code,
    /// The difference that the switches make.
    Change,
    Why,
    /// That of the chosen rule.
    Card,
    Picture,
    /// The picture of which values interfere.
    Clashes,
}

const LOOKS: [&str; 8] = ["program", "ir", "code", "change", "why", "card", "picture", "clashes"];

/// Pieces of a text, each with what replaces it.
pub(crate) type Edits = Vec<(String, String)>;

pub(crate) fn edited(text: &str, edits: &Edits) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}

/// Changes to a request.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Setup {
    /// A file of a `showcase/`, which brings its target.
    example: Option<String>,
    /// A file beside the lesson's. Like an example, it has become `source` and `program` by the time a link carries it.
    #[serde(rename = "file")]
    _file: Option<String>,
    source: Option<String>,
    program: Option<Program>,
    target: Option<String>,
    features: Option<String>,
    options: BTreeMap<String, bool>,
    registers: Option<u32>,
    pub edits: Edits,
    off: Vec<String>,
    on: Vec<String>,
    rules: Option<String>,
    /// What stands under Check.
    pub assembly: Option<String>,
    /// For a wrong answer, a piece of the reason that it gets.
    pub told: String,
}

/// By the name of its file.
pub(crate) fn example(file: &str) -> Option<Request> {
    static ALL: LazyLock<Vec<(String, Request)>> = LazyLock::new(|| {
        let samples = whyasm_clang::samples().into_iter().map(|sample| (sample.file, sample.request));
        examples().into_iter().map(|example| (example.file.clone(), example.request())).chain(samples).collect()
    });
    ALL.iter().find(|example| example.0 == file).map(|example| example.1.clone())
}

impl Setup {
    /// The text that its edits are made to, with the rest of the request.
    pub fn unedited(&self, request: &Request) -> Request {
        let mut request = self.example.as_deref().and_then(example).unwrap_or_else(|| request.clone());
        if let Some(source) = &self.source {
            (request.source, request.program) = (source.clone(), self.program.clone());
        }
        request.target = self.target.clone().or(request.target);
        request.features = self.features.clone().or(request.features);
        request.options.extend(self.options.clone());
        request.registers = self.registers.or(request.registers);
        request.rules = self.rules.clone().or(request.rules);
        request.disabled_rules.extend_from_slice(&self.off);
        request.enabled_rules.extend_from_slice(&self.on);
        request.explain = true;
        match request.program.take_if(|program| program.made_with.is_empty()) {
            Some(program) => whyasm_clang::made_of(request, program),
            None => request,
        }
    }

    pub fn applied_to(&self, request: &Request) -> Request {
        let mut request = self.unedited(request);
        request.source = edited(&request.source, &self.edits);
        request.program.iter_mut().for_each(|program| program.is_detached |= !self.edits.is_empty());
        request
    }
}

impl Written {
    pub fn steps(&self) -> Vec<Step> {
        let start = self.setup.applied_to(&Request::default());
        let step = |(WrittenStep { text, setup, scene, ask, look, .. }, number): (&WrittenStep, usize)| {
            let request = setup.applied_to(&start);
            let asked_at = ask.as_ref().and_then(|ir| request.source.find(ir)).map(|at| at as u32);
            let other_assembly = setup.assembly.as_ref().or(self.setup.assembly.as_ref()).cloned();
            let mut scene = Scene { asked_at, other_assembly, ..scene.clone() };
            let goal = Some(&self.goal).filter(|_| number == self.steps.len());
            goal.into_iter().for_each(|goal| goal.changes.show(&mut scene));
            let usual = match scene {
                _ if goal.is_some_and(|goal| goal.changes.is_text()) => {
                    if request.program.is_some() {
                        Look::Program
                    } else {
                        Look::Ir
                    }
                }
                Scene { code: CodeView::Assembly, side, .. } if side != SideView::Why => Look::Why,
                _ => Look::Code,
            };
            let look = LOOKS[look.unwrap_or(usual) as usize].to_owned();
            Step { text: text.trim().replace('\n', " "), request, scene, look }
        };
        self.steps.iter().zip(1..).map(step).collect()
    }

    pub fn task(self) -> Task {
        let steps = self.steps();
        let Self { id, title, summary, part, goal, .. } = self;
        Task { lesson: Lesson { id, title, summary, part, steps }, goal }
    }
}
