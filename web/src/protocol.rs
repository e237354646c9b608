//! What passes between the page and its workers. The page posts a job as JSON text. A worker posts an array of JSON
//! texts: a message, and then the pages of a report's bulk.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use whyasm_core::{
    Example, Feature, Input, Inquiry, Parameter, Preset, Report, Request, RuleInfo, StageCode, Trace, Verdict, WhyNot,
};
use whyasm_lessons::{Claim, Lesson, Progress};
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
    /// What has changed since the request gave this assembly.
    Since(String),
    Goal(Claim),
    Verdicts,
    /// On this assembly, which stands in for whyasm's.
    OtherVerdicts(String),
    /// Of the function with this name. They are known even if its run takes too long.
    Parameters(String),
    /// Of the function with this name, in whyasm's assembly or in this.
    Trace(String, Input, Option<String>),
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
    /// The number of instructions without the switches, and the difference.
    WhatIf(usize, Vec<Line>),
    Since(Vec<Line>),
    Goal(Progress),
    Verdicts(Vec<Verdict>),
    /// With its difference from whyasm's.
    OtherVerdicts(Vec<Verdict>, Vec<Line>),
    Parameters(Vec<Parameter>),
    Trace(Result<Box<Trace>, String>),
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
    Reply(Reply),
    /// The job takes the whole engine, and this worker has the starter.
    Declined,
}

/// What the engine offers.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalogue {
    pub presets: Vec<Preset>,
    /// For each preset, its options and its features.
    pub switches: Vec<[Vec<Feature>; 2]>,
    pub examples: Vec<Example>,
    pub lessons: Vec<Lesson>,
}

impl Catalogue {
    /// The preset's name in full.
    pub fn title_of(&self, id: &str) -> String {
        let preset = self.presets.iter().find(|preset| preset.id == id);
        preset.map_or_else(|| id.to_owned(), |preset| format!("{} {}", preset.family, preset.label))
    }
}
