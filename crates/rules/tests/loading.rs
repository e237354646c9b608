//! What loading a rule file accepts, and where it places each fault.

use whyasm_rules::{FunctionInfo, Group, Kind, OpInfo, PassRule, ResultType, RuleError, RuleSet, Stage, Vocabulary};

fn empty_set() -> RuleSet {
    let mut vocabulary = Vocabulary::default();
    let predicate = Some(Kind::Word("predicate"));
    for (name, arity, payload) in [
        ("add", 2, None),
        ("sub", 2, None),
        ("neg", 1, None),
        ("icmp", 2, predicate),
        ("load", 1, None),
        ("ADD", 2, None),
    ] {
        vocabulary.add_op(OpInfo {
            name: name.to_owned(),
            arity: Some(arity),
            payload,
            commutes: name == "add",
            same_type: 0b11,
            result: ResultType::Operand,
            is_instruction: name == "ADD",
            buildable: name != "load",
        });
    }
    vocabulary.add_function(FunctionInfo { name: "bits", params: &[Kind::Type], result: Kind::Int });
    vocabulary.add_function(FunctionInfo { name: "same", params: &[Kind::Node, Kind::Node], result: Kind::Bool });
    vocabulary.add_words("predicate", ["eq", "ne"]);
    RuleSet::new(vocabulary)
}

/// Loads text in which `«` and `»` mark where the fault must be placed.
#[track_caller]
fn assert_fault(load: impl FnOnce(&str) -> Result<(), RuleError>, marked: &str, message: &str) {
    let mut text = marked.replace(['«', '»'], "");
    let Err(error) = load(&text) else { panic!("this loads: {text}") };
    text.insert(error.range.end, '»');
    text.insert(error.range.start, '«');
    assert_eq!((text.as_str(), error.message.as_str()), (marked, message));
}

#[track_caller]
fn file_fault(marked: &str, message: &str) {
    assert_fault(|text| empty_set().load(text), marked, message);
}

#[track_caller]
fn fault(clauses: &str, message: &str) {
    file_fault(&format!("/// A sentence.\nrule r {clauses}"), message);
}

/// The rules that are tried on an operation in the group `select`, in order.
fn tried<'a>(set: &'a RuleSet, op: &str) -> Vec<&'a str> {
    let variants = set.variants(Group::Select, set.vocabulary.op_named(op).unwrap());
    variants.iter().map(|variant| set.rule(variant.rule).id.as_str()).collect()
}

#[test]
fn a_heading_is_read_whole() {
    let text = "/// Two\n/// lines.\n/// llvm: visitADD\nrule my.first-rule off match (add a 0) gives a";
    let mut set = empty_set();
    set.load(&format!("// A comment.\ngroup halve\n{text}\n\n// Another.")).unwrap();
    let rule = set.rule(set.find("my.first-rule").unwrap());
    assert_eq!((rule.sentence.as_str(), rule.llvm.as_deref()), ("Two lines.", Some("visitADD")));
    assert_eq!((rule.stage, rule.required, rule.on_by_default), (Stage::Legalise, false, false));
    assert_eq!(rule.source.as_deref(), Some(text));
}

#[test]
fn each_row_of_a_table_is_tried_on_its_own_operation() {
    let mut set = empty_set();
    set.load("/// S.\nrule r for op k in add 0, sub 0, sub -1 match ($op a $k) gives a").unwrap();
    assert_eq!([tried(&set, "add").len(), tried(&set, "sub").len(), tried(&set, "neg").len()], [1, 2, 0]);
}

#[test]
fn an_overlay_replaces_in_place_and_puts_new_rules_first() {
    let rules = |ids: [&str; 3], k: i32| {
        ids.map(|id| format!("/// {k}\nrule {id} match (add a {k}) when same(a, a) else \"\" gives a\n"))
    };
    let mut set = empty_set();
    set.load(&rules(["one", "two", "three"], 0).concat()).unwrap();
    set.overlay(&rules(["new", "two", "newer"], 1).concat()).unwrap();
    assert_eq!(tried(&set, "add"), ["new", "newer", "one", "two", "three"]);
    assert_eq!(set.rule(set.find("two").unwrap()).sentence, "1");
}

#[test]
fn unknown_names() {
    fault("match («plus» a b) gives a", "there is no operation or instruction `plus`");
    fault("match (add a b) gives («SUB» a b)", "there is no operation or instruction `SUB`");
    fault("match (add a b) gives «c»", "`c` is not named by the pattern or a `let`");
    fault("match (add a b) gives «size»(a)", "there is no function `size`");
    fault("match (add:«word» a b) gives a", "`word` is not a type such as i32, 4xf32, Nx8 or vector");
    file_fault(
        "group «tidy»",
        "the groups are simplify, combine, legalise, promote, halve, lower, expand, select, refine",
    );
}

#[test]
fn names_that_are_taken() {
    fault("match (add «neg» b) gives b", "`neg` has a meaning of its own; choose another name");
    fault("match (add a b) let «a» = 1 gives b", "`a` is named already");
    fault("match (icmp p «p» b) gives b", "`p` already names a predicate");
}

#[test]
fn arity() {
    fault("match («add» a) gives a", "`add` takes 2 operands, not 1");
    fault("match (add a b) gives («sub» a b a)", "`sub` takes 2 operands, not 3");
    fault("match (add a b) when «same»(a) else \"\" gives a", "`same` takes 2 arguments");
    fault("match (add a b) when «same»(a, b, a) else \"\" gives a", "`same` takes 2 arguments");
}

#[test]
fn kinds() {
    fault("match (add a b) when «bits(a) + 1» else \"\" gives a", "expected a condition, but this is a number");
    fault("match (add a b) when 0 < «b» else \"\" gives a", "expected a number, but this is a value");
    fault("match (add a b) gives «same»(a, b)", "a rule gives a value, but this is a condition");
    fault("match (add a b) gives (icmp «1» a b)", "expected a predicate, but this is a number");
    fault("match (icmp «1» a b) gives a", "expected a predicate or a name for one");
    fault("match (neg a) gives («load» a)", "a rule can match `load` but cannot build it");
}

#[test]
fn guards_and_their_reasons() {
    let guard = "match (add a b) when same(a, b)";
    fault(&format!("{guard} «gives» a"), "expected `else`, found `gives`");
    fault(&format!("{guard} else «\"»open gives a"), "this text has no closing quote");
    fault(&format!("{guard} else «\"{{a\"» gives a"), "a `{` in this reason is not closed");
    fault(&format!("{guard} else «\"{{c}}\"» gives a"), "`c` is not named by the pattern or a `let`");
    fault(
        "match (add a b) let c = (neg a) «when» same(a, c) else \"\" gives a",
        "guards go before any `let` that builds a value",
    );
}

#[test]
fn tables() {
    fault("for op in add match («$ins» a b) gives a", "the rule's table has no column `ins`");
    fault("for op k in add 0, sub «match» ($op a $k) gives a", "expected a cell for each column, found `match`");
    fault("for op in add «0» match ($op a b) gives a", "expected `match`, found `0`");
    fault("for op in add, neg match («$op» a b) gives a", "`neg` takes 1 operand, not 2");
}

#[test]
fn headings() {
    file_fault("rule «r» match (neg a) gives a", "a rule needs a `///` sentence above it that says what it does");
    let twice = "/// S.\nrule r match (neg a) gives a\n/// S.\nrule «r» match (add a 0) gives a";
    file_fault(twice, "there is already a rule r");
    assert_fault(|text| empty_set().overlay(text), twice, "there is already a rule r");

    let mut set = empty_set();
    set.declare(&PassRule {
        id: "pass",
        stage: Stage::Finish,
        required: false,
        on_by_default: true,
        sentence: "S.",
        llvm: None,
    });
    let replacing = "/// S.\nrule «pass» match (neg a) gives a";
    assert_fault(|text| set.overlay(text), replacing, "pass belongs to a pass and has no text to replace");
}

#[test]
fn a_rule_behind_one_that_always_fires_is_refused() {
    let message = "late can never fire: early comes first and matches all that it does";
    let file = |early: &str| format!("/// S.\nrule early {early}\n/// S.\nrule «late» match (sub:i32 a 0) gives a");
    file_fault(&file("required match (sub:int a b) gives a"), message);
    let mut built_in = empty_set();
    built_in.load("/// S.\nrule other match (neg a) gives a").unwrap();
    assert_fault(|text| built_in.overlay(text), &file("match (sub a #k) gives a"), message);

    for may_not_fire in [
        "match (sub a b) gives a",
        "required match (sub:i64 a b) gives a",
        "required match (sub a a) gives a",
        "required match (sub a b) gives (ADD a b)",
        "required match (sub a b) when same(a, b) else \"\" gives a",
    ] {
        let loaded = empty_set().load(&file(may_not_fire).replace(['«', '»'], ""));
        assert!(loaded.is_ok(), "{may_not_fire}");
    }
}

#[test]
fn deep_nesting_is_refused_before_the_stack_runs_out() {
    let deep = format!("{}a{}", "(neg ".repeat(50_000), ")".repeat(50_000));
    for clauses in [format!("match {deep} gives a"), format!("match (neg a) gives {deep}")] {
        let error = empty_set().load(&format!("/// S.\nrule r {clauses}")).unwrap_err();
        assert_eq!(error.message, "this is nested too deeply");
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_faulted_within_its_text() {
    let text = "/// Größe.\nrule r for op in add, sub match ($op:i32|Nx8 x@(neg a) #k)
        when k > bits(T) else \"{k} ≤ {bits(T)}\" let y = (neg:T x) gives (add y (k - 1))";
    empty_set().load(text).unwrap();
    for (end, _) in text.char_indices().skip(3) {
        let error = empty_set().load(&text[..end]).unwrap_err();
        assert!(text[..end].get(error.range).is_some(), "cut at {end}");
    }
}
