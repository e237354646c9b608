//! What each step of a lesson says is what the engine does, and each task tells right answers from wrong ones.

use serde::Deserialize;
use whyasm_core::{Question, Request, compile, presets};
use whyasm_lessons::{Facts, Lesson, Progress, Setup, all};

/// The parts of a lesson's file that the engine does not carry.
#[derive(Deserialize)]
struct Tests {
    claims: Vec<Option<Facts>>,
    right: Vec<Setup>,
    wrong: Vec<Wrong>,
}

#[derive(Deserialize)]
struct Wrong {
    #[serde(flatten)]
    answer: Setup,
    /// A piece of the reason that the reader is given.
    told: String,
}

fn lessons() -> impl Iterator<Item = (Lesson, Tests)> {
    let tests: Vec<Tests> = serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/lesson-tests.json"))).unwrap();
    all().into_iter().zip(tests)
}

#[test]
fn every_steps_claim_holds_and_its_scene_can_be_shown() {
    let mut faults = Vec::new();
    for (lesson, tests) in lessons() {
        for ((step, claim), number) in lesson.steps.iter().zip(&tests.claims).zip(1..) {
            let (report, scene) = (compile(&step.request), &step.scene);
            let ask = |question| compile(&Request { question: Some(question), ..step.request.clone() });
            let stages = || ask(Question::Stages { function: report.functions[0].name.clone() }).stages;
            let why_not = |rule: &String| ask(Question::WhyNot { rule: rule.clone(), at: scene.asked_at? }).why_not;
            let needs = [
                ("a claim or a goal", claim.is_some() || step.goal.is_some()),
                ("the rule", scene.rule.iter().all(|id| report.rules.iter().any(|rule| rule.id == *id))),
                ("the function", scene.function.iter().all(|name| report.functions.iter().any(|f| f.name == *name))),
                ("the stage", scene.stage.iter().all(|name| stages().iter().any(|stage| stage.name == *name))),
                ("the targets", scene.compared.iter().all(|id| presets().iter().any(|preset| preset.id == *id))),
                ("an answer to why not", scene.asked_rule.iter().all(|rule| why_not(rule).is_some())),
            ];
            let missing = needs.iter().filter(|need| !need.1).map(|need| format!("there is not {}", need.0));
            let unmet =
                claim.as_ref().unwrap_or(&Facts::default()).unmet(&step.request, &report).into_iter().chain(missing);
            faults.extend(unmet.map(|fault| format!("{}, step {number}: {fault}", lesson.id)));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_task_passes_its_right_answers_and_says_what_is_amiss_with_its_wrong_ones() {
    let mut faults = Vec::new();
    for (lesson, Tests { right, wrong, .. }) in lessons() {
        assert!(right.len() > 1 && wrong.len() > 1, "{} lists too few answers", lesson.id);
        let step = lesson.steps.last().unwrap();
        let judge = |answer: &Setup| step.goal.as_ref().unwrap().judge(&answer.applied_to(&step.request));
        let wrong = wrong.iter().map(|wrong| (&wrong.answer, Some(&wrong.told)));
        for (answer, told) in right.iter().map(|answer| (answer, None)).chain(wrong) {
            match (judge(answer), told) {
                (Progress::Reached, None) => {}
                (Progress::Missed(reason), Some(told)) if reason.contains(told) => {}
                (progress, _) => faults.push(format!("{}: {progress:?}, not {told:?}, for {answer:?}", lesson.id)),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_task_is_open_until_what_it_is_about_changes_and_no_other_text_does_it() {
    for lesson in all() {
        let step = lesson.steps.last().unwrap();
        let judge = |request: &Request| step.goal.as_ref().unwrap().judge(request);
        assert_eq!(judge(&step.request), Progress::Open, "{}", lesson.id);
        for preset in presets() {
            assert_eq!(judge(&step.request.on_target(&preset.id)), Progress::Open, "{}", lesson.id);
        }
        let spaced = format!("{}\n", step.request.source);
        for source in [&spaced, "", "define void @f() {\n  ret void\n}", "define i32 @\"a(\\22\"(", "{ nop }"] {
            let progress = judge(&Request { source: source.to_owned(), ..step.request.clone() });
            assert_ne!(progress, Progress::Reached, "{} is done by {source}", lesson.id);
        }
    }
}
