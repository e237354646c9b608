//! A guard of a built-in rule asks one thing, so that its reason is true whenever it fails.

use crate::support::in_repository;

/// The terms of a condition whose outermost operator is `and`, or else the whole condition.
fn terms(condition: &str) -> Vec<String> {
    let (mut terms, mut depth) = (vec![String::new()], 0);
    for word in condition.split_whitespace() {
        match (word, depth) {
            ("or", 0) => return vec![condition.to_owned()],
            ("and", 0) => terms.push(String::new()),
            _ => terms.last_mut().unwrap().extend([word, " "]),
        }
        depth = depth + word.matches('(').count() - word.matches(')').count();
    }
    terms
}

/// A lower and an upper bound on one value are one condition.
fn joins_conditions(condition: &str) -> bool {
    let bounded =
        |term: &str, signs: [&str; 2]| signs.iter().find_map(|sign| Some(term.split_once(sign)?.0.to_owned()));
    let is_range = |low: &str, high: &str| {
        bounded(low, [" > ", " >= "]).is_some_and(|value| Some(value) == bounded(high, [" < ", " <= "]))
    };
    match &terms(condition)[..] {
        [_] => false,
        [first, second] => !is_range(first, second) && !is_range(second, first),
        _ => true,
    }
}

#[test]
fn joined_conditions_are_told_from_ranges_and_alternatives() {
    let joined = ["once(a) and once(b)", "i > 0 and j < 8", "k > 0 and k > 8", "once(a) and (k > 0 or has(avx))"];
    assert!(joined.into_iter().all(joins_conditions));
    let single = ["once(a)", "k >= -32 and k < 32", "k < 8 and k > 0", "once(a) or k == 0 and has(avx)"];
    assert!(!single.into_iter().any(joins_conditions));
}

#[test]
fn no_guard_joins_two_conditions_under_one_reason() {
    let folders = in_repository("crates").read_dir().unwrap().map(|entry| entry.unwrap().path().join("rules"));
    let paths = folders.filter_map(|folder| folder.read_dir().ok()).flatten().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rules"));
    let text: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let text: String =
        text.lines().filter(|line| !line.starts_with("  where ")).flat_map(|line| [line, "\n"]).collect();
    let guards = text.split("\n  when ").skip(1);
    let conditions: Vec<_> = guards.map(|guard| guard.split_once(" else ").unwrap().0.trim()).collect();
    assert_eq!(conditions.len(), text.matches(" else \"").count(), "each guard starts a line, after two spaces");
    let joined: Vec<_> = conditions.into_iter().filter(|condition| joins_conditions(condition)).collect();
    assert!(joined.is_empty(), "make each of these several guards, with a reason for each: {joined:#?}");
}
