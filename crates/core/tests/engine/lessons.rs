//! What each step of a lesson says is what the engine does, and each exercise can be done.

use whyasm_core::lessons::{Claim, all};
use whyasm_core::{Question, Request, compile, presets};

#[test]
fn every_steps_claim_holds_and_its_scene_can_be_shown() {
    let mut faults = Vec::new();
    for lesson in all() {
        for (step, number) in lesson.steps.iter().zip(1..) {
            let (report, scene) = (compile(&step.request), &step.scene);
            let ask = |question| compile(&Request { question: Some(question), ..step.request.clone() });
            let stages = || ask(Question::Stages { function: report.functions[0].name.clone() }).stages;
            let why_not = |rule: &String| ask(Question::WhyNot { rule: rule.clone(), at: scene.asked_at? }).why_not;
            let needs = [
                ("a claim or a goal", step.claim != Claim::default() || step.goal.is_some()),
                ("the rule", scene.rule.iter().all(|id| report.rules.iter().any(|rule| rule.id == *id))),
                ("the function", scene.function.iter().all(|name| report.functions.iter().any(|f| f.name == *name))),
                ("the stage", scene.stage.iter().all(|name| stages().iter().any(|stage| stage.name == *name))),
                ("the targets", scene.compared.iter().all(|id| presets().iter().any(|preset| preset.id == *id))),
                ("an answer to why not", scene.asked_rule.iter().all(|rule| why_not(rule).is_some())),
            ];
            let missing = needs.iter().filter(|need| !need.1).map(|need| format!("there is not {}", need.0));
            let unmet = step.claim.unmet(&report).into_iter().chain(missing);
            faults.extend(unmet.map(|fault| format!("{}, step {number}: {fault}", lesson.id)));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_lesson_ends_in_an_exercise_that_its_solution_does_and_its_start_does_not() {
    let mut faults = Vec::new();
    for lesson in all() {
        let step = lesson.steps.last().unwrap();
        let (goal, solution) = step.goal.as_ref().zip(step.solution.as_ref()).expect(&lesson.id);
        assert!(!goal.unmet(&compile(&step.request)).is_empty(), "{} is done from the start", lesson.id);
        faults.extend(goal.unmet(&compile(solution)).iter().map(|fault| format!("{}: {fault}", lesson.id)));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
