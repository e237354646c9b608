//! Every rule has an example in `crates/*/rules/examples`, which fires it and lowers without it too. A showcase
//! stands in for that of a rule on another language than IR.

use crate::support::{errors, has_fired, in_repository, ir_files, request, rule_of};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use whyasm_core::{Finding, Outcome, Report, check, compile};

struct Example {
    rule: String,
    flags: String,
    source: String,
}

static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let crates = in_repository("crates").read_dir().unwrap();
    let directories = crates.map(|entry| entry.unwrap().path().join("rules/examples")).filter(|path| path.is_dir());
    directories
        .flat_map(|path| ir_files(&path))
        .flat_map(|path| read(&std::fs::read_to_string(path).unwrap()))
        .collect()
});

/// An example runs from its line of flags to the next one.
fn read(file: &str) -> Vec<Example> {
    let example = |text: &str| {
        let (flags, source) = text.split_once('\n').unwrap();
        let names: Vec<_> = source.lines().filter(|line| line.starts_with("define ")).collect();
        let [header] = names[..] else { panic!("an example has one function below its flags:\n{source}") };
        let rule = header.split('"').nth(1).unwrap_or_else(|| panic!("the rule's ID goes in quotes: {header}"));
        Example { rule: rule.to_owned(), flags: format!("-{}", flags.trim_end()), source: source.to_owned() }
    };
    format!("\n{file}").split("\n; -").skip(1).map(example).collect()
}

/// Loading the rules costs more than lowering an example, so examples share a module where they can.
fn compile_together<'a>(flags: &str, examples: impl IntoIterator<Item = &'a Example>) -> Report {
    let mut declared = BTreeSet::new();
    let lines = examples.into_iter().flat_map(|example| example.source.lines());
    let lines: Vec<_> = lines.filter(|line| !line.starts_with("declare ") || declared.insert(*line)).collect();
    compile(&request(flags, &lines.join("\n")))
}

/// The examples whose flags choose a target of this family.
fn of_family(family: &str) -> Vec<&'static Example> {
    static FAMILIES: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
        let flags: BTreeSet<_> = EXAMPLES.iter().map(|example| example.flags.as_str()).collect();
        flags.into_iter().map(|flags| (flags, compile(&request(flags, "")).family)).collect()
    });
    EXAMPLES.iter().filter(|example| FAMILIES[example.flags.as_str()] == family).collect()
}

/// The names of the functions that show a decision in which the rule of that name fired.
fn firing_their_rule(report: &Report) -> impl Iterator<Item = &str> {
    let mut instructions = report.instructions.iter();
    report.functions.iter().filter_map(move |function| {
        let own: Vec<_> = instructions.by_ref().take(function.instruction_count as usize).collect();
        let indices = own.iter().flat_map(|instruction| &instruction.decisions).chain(&function.decisions);
        let mut decisions = indices.map(|&index| &report.decisions[index as usize]);
        decisions
            .any(|decision| decision.outcome == Outcome::Fired && rule_of(report, decision) == function.name)
            .then_some(function.name.as_str())
    })
}

#[test]
fn every_rule_has_one_example() {
    let mut counts: BTreeMap<_, _> = whyasm_core::rules().into_iter().map(|rule| (rule.id, 0)).collect();
    for Example { rule, .. } in EXAMPLES.iter() {
        *counts.get_mut(rule).unwrap_or_else(|| panic!("{rule} has an example but is not a rule")) += 1;
    }
    assert!(!counts.is_empty(), "the built-in rules do not load");
    let showcased: BTreeSet<_> = whyasm_core::examples().into_iter().map(|example| example.rule).collect();
    counts.retain(|rule, count| *count > 1 || *count == 0 && !showcased.contains(rule));
    assert!(counts.is_empty(), "these rules have no example, or several: {counts:#?}");
}

#[test]
fn every_example_fires_its_rule() {
    let mut batches: BTreeMap<&str, Vec<&Example>> = BTreeMap::new();
    for example in EXAMPLES.iter() {
        batches.entry(&example.flags).or_default().push(example);
    }
    let mut silent: BTreeSet<_> = EXAMPLES.iter().map(|example| example.rule.as_str()).collect();
    for (flags, examples) in batches {
        let report = compile_together(&format!("{flags} --explain"), examples);
        assert_eq!(errors(&report), "", "with {flags}");
        for rule in firing_their_rule(&report) {
            silent.remove(rule);
        }
    }
    assert!(silent.is_empty(), "these rules do not fire on their examples: {silent:#?}");
}

#[test]
fn every_optional_rule_can_be_switched_off() {
    let optional: BTreeSet<_> =
        whyasm_core::rules().into_iter().filter(|rule| !rule.required).map(|rule| rule.id).collect();
    let mut faults = String::new();
    for Example { rule, flags, source } in EXAMPLES.iter().filter(|example| optional.contains(&example.rule)) {
        let report = compile(&request(&format!("{flags} --explain --disable-rule {rule}"), source));
        faults += &errors(&report);
        if report.functions.len() != 1 || has_fired(&report, rule) {
            faults += &format!("{rule} still fires, or its example is not lowered\n");
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

/// Some cannot run: they call what is only declared, or use what the interpreter lacks.
#[test]
fn every_example_does_what_its_ir_says_with_its_rule_on_and_off() {
    let optional: BTreeSet<_> =
        whyasm_core::rules().into_iter().filter(|rule| !rule.required).map(|rule| rule.id).collect();
    let mut verdicts = Vec::new();
    for Example { rule, flags, source } in EXAMPLES.iter() {
        let off = optional.contains(rule).then(|| format!("{flags} --disable-rule {rule}"));
        for flags in off.iter().chain([flags]) {
            verdicts.extend(check(&request(flags, source), None).verdicts);
        }
    }
    let found = |finding| verdicts.iter().filter(move |verdict| verdict.finding == finding).map(ToString::to_string);
    assert_eq!(found(Finding::Differs).collect::<Vec<_>>(), [""; 0]);
    let not_run: Vec<_> = found(Finding::NotRun).collect();
    println!("{} runs, of which these were not judged: {not_run:#?}", verdicts.len());
    assert!(20 * not_run.len() <= verdicts.len());
}

#[test]
fn every_example_lowers_on_its_familys_presets_with_and_without_the_optional_rules() {
    for preset in whyasm_core::presets() {
        let examples = of_family(&preset.family);
        assert!(!examples.is_empty(), "{} has no examples", preset.family);
        for level in ["", "-O0"] {
            let flags = format!("--target {} {level}", preset.id);
            let report = compile_together(&flags, examples.iter().copied());
            assert_eq!(errors(&report), "", "with {flags}");
            assert_eq!(report.functions.len(), examples.len(), "with {flags}");
        }
    }
}

#[test]
fn every_instruction_of_every_example_has_a_plain_reason() {
    let mut batches: BTreeMap<String, Vec<&Example>> = BTreeMap::new();
    EXAMPLES.iter().for_each(|example| batches.entry(example.flags.clone()).or_default().push(example));
    for preset in whyasm_core::presets() {
        batches.extend(["", "-O0"].map(|level| (format!("--target {} {level}", preset.id), of_family(&preset.family))));
    }
    let reports =
        batches.into_iter().map(|(flags, examples)| compile_together(&format!("{flags} --explain"), examples));
    let faults: String = reports.map(|report| crate::reasons::faults(&report)).collect();
    let distinct: BTreeSet<&str> = faults.lines().collect();
    assert!(distinct.is_empty(), "{distinct:#?}");
}

#[test]
fn explaining_does_not_change_the_code() {
    for preset in whyasm_core::presets() {
        let [plain, explained] = ["", "--explain"]
            .map(|flag| compile_together(&format!("--target {} {flag}", preset.id), of_family(&preset.family)));
        let difference = plain.assembly.lines().zip(explained.assembly.lines()).find(|(a, b)| a != b);
        assert_eq!(difference, None, "on {}", preset.id);
        assert_eq!(plain.assembly.len(), explained.assembly.len());
    }
}

#[test]
fn every_showcase_fires_its_rule() {
    for example in whyasm_core::examples() {
        let report = compile(&request(&format!("--explain --target {}", example.target), &example.source));
        assert_eq!(errors(&report), "", "in {}", example.title);
        assert!(has_fired(&report, &example.rule), "{} does not fire {}", example.title, example.rule);
    }
}

#[test]
fn the_example_that_the_catalogue_opens_fires_its_rule() {
    let fires = |id: &str| {
        let opened = whyasm_core::example_of(id).unwrap_or_default();
        has_fired(&compile(&whyasm_core::Request { explain: true, ..opened }), id)
    };
    let silent: Vec<_> = whyasm_core::rules().into_iter().map(|rule| rule.id).filter(|id| !fires(id)).collect();
    assert!(silent.is_empty(), "{silent:#?}");
}

#[test]
fn a_showcase_of_a_miscompile_agrees_in_our_code_and_differs_in_the_other() {
    use whyasm_core::{Finding, check};
    let shown: Vec<_> =
        whyasm_core::examples().into_iter().filter(|example| example.other_assembly.is_some()).collect();
    assert_eq!(shown.len(), 2);
    for example in shown {
        let findings =
            [None, example.other_assembly.as_deref()].map(|code| check(&example.request(), code).verdicts[0].finding);
        assert_eq!(findings, [Finding::Agrees, Finding::Differs], "{}", example.title);
    }
}
