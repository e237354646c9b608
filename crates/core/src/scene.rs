//! What the page shows of a report. Links store it, and lessons set it.

use crate::Input;
use serde::{Deserialize, Serialize};

/// Every field has a default, and a view that a later page adds reads as the usual one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub code: CodeView,
    pub side: SideView,
    /// The IDs of the presets that are compared.
    pub compared: Vec<String>,
    pub stage: Option<String>,
    pub function: Option<String>,
    /// The chosen line among the function's instructions, from 1; 0 is its label.
    pub position: Option<usize>,
    /// The ID of the rule whose decision is open.
    pub rule: Option<String>,
    /// Which of that rule's decisions in the report, from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub decision: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub directives: bool,
    /// The assembly shows the rule that made each instruction, in the place of captions.
    #[serde(skip_serializing_if = "is_default")]
    pub rule_ids: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub decisions: DecisionList,
    /// The words that the family's rules are searched for, and the ID of the one that is open.
    #[serde(skip_serializing_if = "is_default")]
    pub rule_search: String,
    #[serde(skip_serializing_if = "is_default")]
    pub opened_rule: Option<String>,
    /// The rule that "why not" is asked about, and a byte of the IR instruction.
    pub asked_rule: Option<String>,
    pub asked_at: Option<u32>,
    /// The mnemonic that it is asked about instead.
    #[serde(skip_serializing_if = "is_default")]
    pub asked_mnemonic: Option<String>,
    /// Another compiler's assembly, to be checked against the IR.
    pub other_assembly: Option<String>,
    /// What a run starts from, and whether it is of the other assembly.
    pub input: Input,
    pub runs_other: bool,
    /// How many of the run's steps have been taken.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: usize,
    /// Where the run differs, it is shown just after the step that goes astray, whatever `steps` says.
    #[serde(skip_serializing_if = "is_default")]
    pub seeks_astray: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub notation: Notation,
    /// The name of the processor that costs are estimated for, if not the target's own.
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// A lesson's ID, and the index of a step.
    pub lesson: Option<(String, usize)>,
    /// That lesson, if it is a lecturer's own: its file as JSON text, without the answers.
    #[serde(skip_serializing_if = "is_default")]
    pub exercise: Option<String>,
}

/// What the list of all decisions lets through. An empty field lets everything through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DecisionList {
    pub function: String,
    pub stage: String,
    pub outcome: String,
    pub text: String,
    pub with_routine: bool,
    /// The scene's decision was opened in a list, and not under its line.
    pub is_opened: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CodeView {
    Stages,
    Compare,
    Cost,
    Run,
    Check,
    #[default]
    #[serde(other)]
    Assembly,
}

/// How a run's values are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notation {
    Unsigned,
    Hex,
    #[default]
    #[serde(other)]
    Signed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SideView {
    Decisions,
    WhyNot,
    Rules,
    /// The reader's own rules.
    Editor,
    #[default]
    #[serde(other)]
    Why,
}
