//! The C that a request's IR was made of. The engine never reads it: clang does.

use crate::choice::Choice;
use crate::families::FRONT_ENDS;
use crate::{Request, fingerprint};
use serde::{Deserialize, Serialize};
use whyasm_ir::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Program {
    pub text: String,
    pub dialect: Dialect,
    /// What follows clang's `-O`. Empty is 2.
    pub level: String,
    /// More of clang's flags, as a shell would split them.
    pub flags: String,
    /// The IR is the reader's to edit, and clang leaves it alone.
    pub is_detached: bool,
    /// The fingerprint of the text that the IR was made of. Empty stands for `text`.
    pub made_of: String,
    /// The flags that decided what IR was made. Empty stands for those that the request gives.
    pub made_with: String,
}

/// They are named as clang's `-x` takes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    #[serde(rename = "c")]
    C,
    #[serde(rename = "c++")]
    Cpp,
    #[serde(rename = "cl")]
    OpenCl,
}

impl Program {
    /// Whether the text has been edited since its IR was made, so that the IR's lines are no longer its own.
    pub fn has_other_lines(&self) -> bool {
        !self.made_of.is_empty() && self.made_of != fingerprint(&self.text)
    }

    /// Whether clang has yet to make the IR of this text.
    pub fn is_ahead(&self) -> bool {
        !self.is_detached && self.has_other_lines()
    }
}

/// Those with which clang makes IR for the request's target. Its text has no say, as that is what is to be made.
pub fn clang_flags(request: &Request) -> Result<Vec<String>, Diagnostic> {
    let blank = Request { source: String::new(), language: None, ..request.clone() };
    let Choice { family, flags, .. } =
        Choice::of_request(&blank)?.for_module("", &whyasm_ir::parse("").0, &mut Vec::new())?;
    let own = FRONT_ENDS.iter().filter(|it| it.name() == family.name()).flat_map(|it| it.clang_flags(&flags));
    // The driver has a flag for only some features, and knows them by other names.
    let feature = |(name, is_on): (&str, bool)| {
        ["-Xclang", "-target-feature", "-Xclang", &format!("{}{name}", if is_on { '+' } else { '-' })]
            .map(str::to_owned)
    };
    Ok(own.chain(flags.feature_items(None).flat_map(feature)).collect())
}
