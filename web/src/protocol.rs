//! What passes between the page and its workers. The page posts a job as JSON text. A worker posts an array of JSON
//! texts: a message, and then the pages of a report's bulk. A check posts parts of its verdicts before its reply.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use whyasm_clang::Sample;
use whyasm_core::{
    Example, Feature, Input, Inquiry, Parameter, Preset, Report, Request, RuleInfo, StageCode, Trace, Verdict, WhyNot,
};
use whyasm_lessons::{Lesson, Progress};
use whyasm_views::diff::Line;
use whyasm_views::{Comparison, Remedy};

/// How many decisions, or pictures, make a page.
pub const PAGE: usize = 64;

/// It is posted as a pair of the two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    pub request: Rc<Request>,
    pub query: Query,
}

/// Each is answered by the [`Reply`] of the same name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Query {
    Report,
    /// The exception: it gets a report that is not explained, in a third of the time.
    Preview,
    /// Of the function with this name.
    Stages(String),
    /// The IDs of presets.
    Comparison(Vec<String>),
    /// A rule's ID, and a byte of an IR instruction.
    WhyNot(String, u32),
    Remedies(String, u32),
    /// A mnemonic, the name of a function, and a byte of one of its instructions if it is asked only of that.
    Inquiry(String, Option<String>, Option<u32>),
    /// Of the family with this name, and of the request.
    Rules(String),
    /// Of the rule with this ID.
    Example(String),
    /// What the switches change.
    WhatIf,
    /// On the model of this name, or else the target's own.
    Figures(Option<String>),
    /// Likewise for the function of this name, and for it in other assembly.
    Cost(Option<String>, String, Option<String>),
    /// Of the rule with this ID, in the function of this name.
    Saving(String, String),
    /// What has changed since the request gave this assembly.
    Since(String),
    /// As a link carries it.
    Exercise(String),
    /// Of the lesson with this ID or else of this exercise, with the assembly under Check.
    Goal(String, Option<String>, Option<String>),
    Verdicts(Plan),
    /// On this assembly, which stands in for whyasm's. It gets [`Reply::Verdicts`] too.
    OtherVerdicts(String, Plan),
    /// From whyasm's assembly to this.
    OtherChanges(String),
    /// The names of all that are defined, lowered or not.
    Functions,
    /// They are known even if the run takes too long.
    Parameters(Callee),
    Trace(Callee, Input),
    Shrunk(Callee, Input),
    /// On this assembly, with its verdicts and a link.
    CheckReport(String, Vec<Verdict>, String),
}

/// A line of the assembly, what stands beside it, and what is said while the pointer rests on it.
pub type Figure = (u32, String, String);

/// What is run: a function, in this assembly or else in whyasm's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Callee(pub String, pub Option<String>);

/// The name of the function to judge first, and the indices of those that have a verdict already.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Plan(pub Option<String>, pub Vec<usize>);

/// No plan changes a verdict, so a check that is under way stays the same job.
impl PartialEq for Plan {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Some or all of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdicts {
    /// How many there will be.
    pub count: usize,
    /// How the assembly was read.
    pub notes: Vec<String>,
    /// Each with its function's index, in source order.
    pub found: Vec<(usize, Verdict)>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Report(Box<Outline>),
    /// Each with its difference from the last.
    Stages(Vec<(StageCode, Vec<Line>)>),
    Comparison(Comparison),
    WhyNot(Option<WhyNot>),
    Remedies(Vec<Remedy>),
    Inquiry(Option<Box<Inquiry>>),
    Rules(Vec<RuleInfo>),
    Example(Option<Box<Request>>),
    /// The number of instructions without the switches, the change of cost in words, and the difference.
    WhatIf(usize, String, Vec<Line>),
    /// In the order of their lines. With them comes any feature that would do away with some calls, and those calls.
    Figures(Vec<Figure>, Vec<Remedy>, String),
    /// The names and titles of the models, and lists of trees for `web/js/tree.js`: of each of the two codes.
    Cost(Vec<(String, String)>, [String; 2]),
    /// Empty if it is not known.
    Saving(String),
    Since(Vec<Line>),
    Exercise(Result<Lesson, String>),
    Goal(Progress),
    /// Those that no part has brought.
    Verdicts(Verdicts),
    OtherChanges(Vec<Line>),
    Functions(Vec<String>),
    Parameters(Vec<Parameter>),
    Trace(Result<Box<Trace>, String>),
    Shrunk(Result<Input, String>),
    CheckReport(String),
}

/// A report without its decisions and pictures. They are most of it, and few are ever looked at, so they follow in
/// pages that are read only then.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub report: Report,
    /// For each decision, the index of its rule.
    pub deciding_rules: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    /// Sent once. A job posted before this would be lost.
    Ready(Catalogue),
    /// The job goes on.
    Part(Reply),
    Reply(Reply),
    /// The job takes the whole engine, and this worker has the starter.
    Declined,
}

/// What the engine offers.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalogue {
    pub presets: Vec<Preset>,
    pub processors: Vec<Preset>,
    /// For each preset, its options and its features.
    pub switches: Vec<[Vec<Feature>; 2]>,
    pub examples: Vec<Example>,
    /// The starter has none of these two.
    #[serde(default)]
    pub lessons: Vec<Lesson>,
    #[serde(default)]
    pub samples: Vec<Sample>,
}

impl Catalogue {
    /// The preset's name in full.
    pub fn title_of(&self, id: &str) -> String {
        let preset = self.presets.iter().chain(&self.processors).find(|preset| preset.id == id);
        preset.map_or_else(|| id.to_owned(), |preset| format!("{} {}", preset.family, preset.label))
    }
}
