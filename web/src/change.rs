//! What the reader can do to a request.

use whyasm_core::{Dialect, Program, Request, RuleInfo, fingerprint};

/// It is no text's fingerprint.
const UNMADE: &str = "none";

#[derive(Clone, Debug)]
pub enum Change {
    Text(String),
    /// The C that stands beside it, if any.
    Program(Option<Program>),
    /// The text turns out to be that, and has no IR yet.
    Adopt(Dialect),
    /// Clang has made IR of a text, with some settings.
    Made {
        ir: String,
        text: String,
        settings: String,
    },
    /// The reader's own rules.
    Rules(String),
    DiscardRules,
    /// Takes back those that were discarded.
    RestoreRules(String),
    /// Without a preset, the text chooses.
    Target(Option<String>),
    /// A preset, and a list of features.
    TargetWith(String, Option<String>),
    /// An index into the report's.
    RunLine(u32),
    Switch {
        rule: String,
        on: bool,
        on_by_default: bool,
    },
    /// Puts the rule back as it is by default.
    Restore(String),
    Feature(String, bool),
    RestoreFeatures,
    Option(String, bool),
    RestoreOptions,
    OptLevel(Option<u8>),
    Registers(Option<u32>),
    /// Drops what only the command line can set, and a link has brought along.
    DropFlags,
}

impl Change {
    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Rules(_) | Self::Program(_) | Self::Adopt(_))
    }
}

pub fn is_on(rule: &RuleInfo, request: &Request) -> bool {
    let is_wanted = is_on_by_default(rule, request) || request.enabled_rules.contains(&rule.id);
    is_wanted && !request.disabled_rules.contains(&rule.id)
}

pub fn is_on_by_default(rule: &RuleInfo, request: &Request) -> bool {
    rule.on_by_default && request.opt_level != Some(0)
}

/// Notes what its IR was made of, before its text changes. What is pasted beside the reader's IR is taken on trust.
fn pinned(mut program: Program) -> Program {
    if program.made_of.is_empty() && !program.is_detached {
        program.made_of = fingerprint(&program.text);
    }
    program
}

pub fn changed(mut request: Request, change: Change) -> Request {
    match change {
        Change::Text(source) => {
            request.source = source;
            request.program = request.program.map(|program| Program { is_detached: true, ..pinned(program) });
        }
        Change::Program(new) => {
            // What the IR was made of is not the pane's to say, and is unknown when the reader hands the IR back.
            let is_attached = new.as_ref().is_some_and(|new| !new.is_detached);
            let (made_of, made_with) = match request.program.take().map(pinned) {
                Some(old) if !(old.is_detached && is_attached) => (old.made_of, old.made_with),
                _ => (if is_attached { UNMADE } else { "" }.to_owned(), String::new()),
            };
            request.program = new.map(|new| Program { made_of, made_with, ..new });
        }
        Change::Adopt(dialect) => {
            let text = std::mem::take(&mut request.source);
            request.program = Some(Program { text, dialect, made_of: UNMADE.to_owned(), ..Program::default() });
        }
        Change::Made { ir, text, settings } => {
            if let Some(program) = request.program.as_mut().filter(|program| !program.is_detached) {
                (request.source, program.made_of, program.made_with) = (ir, fingerprint(&text), settings);
            }
        }
        Change::Rules(rules) => request.rules = Some(rules).filter(|rules| !rules.is_empty()),
        Change::DiscardRules => request.rules = None,
        Change::RestoreRules(rules) => request.rules = Some(rules),
        Change::Target(target) => request = Request { target, run_line: None, ..request.on_target("") },
        Change::TargetWith(target, features) => {
            request = Request { features, ..changed(request, Change::Target(Some(target))) }
        }
        Change::RunLine(index) => request = Request { run_line: Some(index), ..changed(request, Change::Target(None)) },
        Change::Switch { rule, on, on_by_default } => {
            request = changed(request, Change::Restore(rule.clone()));
            if on != on_by_default {
                if on { &mut request.enabled_rules } else { &mut request.disabled_rules }.push(rule);
            }
        }
        Change::Restore(rule) => {
            request.disabled_rules.retain(|id| *id != rule);
            request.enabled_rules.retain(|id| *id != rule);
        }
        Change::Feature(name, on) => request = request.with_feature(&name, on),
        Change::RestoreFeatures => request.features = None,
        Change::Option(name, on) => _ = request.options.insert(name, on),
        Change::RestoreOptions => request.options.clear(),
        Change::OptLevel(level) => request.opt_level = level,
        Change::Registers(most) => request.registers = most,
        Change::DropFlags => {
            (request.triple, request.arch, request.cpu, request.run_pass) = Default::default();
            (request.language, request.verify) = Default::default();
        }
    }
    request
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clang_replaces_only_ir_that_the_reader_has_not_taken_over() {
        let made = |text: &str| Change::Made { ir: format!("of {text}"), text: text.into(), settings: String::new() };
        let adopted = changed(Request { source: "new".to_owned(), ..Request::default() }, Change::Adopt(Dialect::C));
        let is_ahead = |request: &Request| request.program.as_ref().unwrap().is_ahead();
        assert!(is_ahead(&adopted) && is_ahead(&changed(adopted.clone(), made("old"))));
        let current = changed(adopted, made("new"));
        assert_eq!((current.source.as_str(), is_ahead(&current)), ("of new", false));

        let edited = changed(changed(current.clone(), Change::Text("mine".to_owned())), made("new"));
        assert_eq!(edited.source, "mine");
        assert!(is_ahead(&changed(edited, Change::Program(current.program))));
    }

    #[test]
    fn lines_hold_for_the_text_that_the_ir_was_made_of_and_for_one_pasted_beside_ir() {
        let typed = |request, text: &str| {
            let program = Program { text: text.to_owned(), is_detached: true, ..Program::default() };
            changed(request, Change::Program(Some(program)))
        };
        let holds = |request: Request| !request.program.unwrap().has_other_lines();
        let example =
            Request { program: Some(Program { text: "a".into(), ..Program::default() }), ..Request::default() };
        let taken = changed(example, Change::Text("mine".to_owned()));
        assert!(holds(taken.clone()) && !holds(typed(taken.clone(), "\na")) && holds(typed(typed(taken, "\na"), "a")));
        assert!(holds(typed(typed(Request::default(), ""), "pasted")));
    }

    #[test]
    fn a_request_names_only_the_switches_that_are_not_at_their_default() {
        let switch = |request, rule: &str, on, on_by_default| {
            changed(request, Change::Switch { rule: rule.to_owned(), on, on_by_default })
        };
        let flipped = switch(switch(Request::default(), "usual", false, true), "rare", true, false);
        assert_eq!(flipped.disabled_rules, ["usual"]);
        assert_eq!(flipped.enabled_rules, ["rare"]);
        assert_eq!(switch(switch(flipped, "usual", true, true), "rare", false, false), Request::default());
    }
}
