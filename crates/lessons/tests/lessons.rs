//! What each step of a lesson says is what the engine does, and each task tells right answers from wrong ones.

use whyasm_core::{Request, presets};
use whyasm_lessons::{Progress, Task, all, carried};

fn files() -> impl Iterator<Item = (String, String)> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/lessons")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap()))
}

#[test]
fn every_claim_holds_and_every_task_tells_its_right_answers_from_its_wrong_ones() {
    let review = |(name, text): (String, String)| Some((name, carried(&text, &|_, _| Err(String::new())).err()?));
    let faults: Vec<_> = files().filter_map(review).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_step_but_the_task_has_a_claim_and_every_task_has_answers_of_both_kinds() {
    for (name, text) in files() {
        let lesson: serde_json::Value = toml::from_str(&text).unwrap();
        let list = |key: &str| lesson[key].as_array().unwrap();
        assert!(list("steps").iter().rev().skip(1).all(|step| step["claim"].is_object()), "{name}");
        assert!(list("right").len() > 1 && list("wrong").len() > 1, "{name} lists too few answers");
        assert!(list("wrong").iter().all(|answer| answer["told"].is_string()), "{name}");
    }
}

#[test]
fn the_course_has_three_weeks_and_each_part_is_in_one_piece() {
    let mut parts: Vec<_> = all().into_iter().map(|lesson| lesson.part).collect();
    parts.dedup();
    assert_eq!(parts, ["Week 1: selection", "Week 2: scheduling", "Week 3: registers", "Further"]);
}

#[test]
fn a_task_is_open_until_what_it_is_about_changes_and_no_other_text_does_it() {
    for lesson in all() {
        let (step, task) = (lesson.steps.last().unwrap(), Task::of_course(&lesson.id).unwrap());
        let judge = |request: &Request| task.judge(request, None);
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
