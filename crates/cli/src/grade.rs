//! `whyasm grade`: a mark for each link, by the code that checks the goal in the page.

use crate::hand_ins::{self, HandIn, Link};
use crate::{exercise, link, read, render, write};
use serde::Serialize;
use std::path::Path;
use unicode_width::UnicodeWidthStr;
use whyasm_core::Permalink;
use whyasm_lessons::{Progress, Task};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    Passed,
    Failed,
    /// The link leaves alone what the task is about.
    Unanswered,
    /// There is no link, or it is damaged.
    Unread,
}

#[derive(Serialize)]
struct Mark {
    name: String,
    grade: Grade,
    reason: String,
}

pub fn run(exercise: &str, answers: &[String], as_json: bool) -> Result<u8, String> {
    let (task, mut marks) = (exercise::task(exercise)?, Vec::new());
    for (answer, number) in answers.iter().zip(1..) {
        if link::is_link(answer) && !Path::new(answer).exists() {
            marks.push(mark(&task, format!("link {number}"), Permalink::decode(answer)));
            continue;
        }
        match read(Some(Path::new(answer)).filter(|_| answer != "-")) {
            Ok(text) => marks.extend(hand_ins::of_file(answer, &text).into_iter().flat_map(|it| marks_of(&task, it))),
            Err(reason) => marks.push(Mark { name: answer.clone(), grade: Grade::Unread, reason }),
        }
    }
    write(None, &if as_json { render::json(&marks) } else { table(&marks) })?;
    Ok(marks.iter().any(|mark| mark.grade != Grade::Passed).into())
}

/// A reply may quote the exercise's own link, which is no answer. Of several answers none is preferred.
fn marks_of(task: &Task, HandIn { name, links }: HandIn) -> Vec<Mark> {
    let mut marks: Vec<_> = links.into_iter().map(|link| mark(task, name.clone(), link)).collect();
    marks.extend(marks.is_empty().then(|| Mark { name, grade: Grade::Unread, reason: "there is no link".into() }));
    if marks.iter().filter(|mark| mark.grade != Grade::Unanswered).count() > 1 {
        marks.iter_mut().zip(1..).for_each(|(mark, number)| mark.name += &format!(", link {number}"));
    } else {
        marks.sort_by_key(|mark| mark.grade == Grade::Unanswered);
        marks.truncate(1);
    }
    marks
}

fn mark(task: &Task, name: String, link: Link) -> Mark {
    let Permalink { request, scene, .. } = match link {
        Ok(link) => link,
        Err(error) => return Mark { name, grade: Grade::Unread, reason: error.to_string() },
    };
    let (grade, reason) = match task.judge(&request, scene.other_assembly.as_deref()) {
        Progress::Reached => (Grade::Passed, String::new()),
        Progress::Missed(reason) => (Grade::Failed, reason),
        Progress::Open => (Grade::Unanswered, "what the task is about is unchanged".to_owned()),
    };
    let other =
        Task::of_scene(&scene).ok().filter(|own| own.lesson.title != task.lesson.title && grade != Grade::Passed);
    let aside = other.map(|own| format!(" (the link is from \"{}\")", own.lesson.title));
    Mark { name, grade, reason: reason + &aside.unwrap_or_default() }
}

fn table(marks: &[Mark]) -> String {
    // A student's text must not move the cursor, or start a row of its own.
    let plain = |text: &str| text.replace(char::is_control, " ");
    let grade = |mark: &Mark| ["passed", "failed", "unanswered", "unread"][mark.grade as usize];
    let rows = marks.iter().map(|mark| (plain(&mark.name), grade(mark), plain(&mark.reason)));
    let rows: Vec<_> = [("Answer".to_owned(), "Grade", "Reason".to_owned())].into_iter().chain(rows).collect();
    let widest = rows.iter().map(|row| row.0.width()).max().unwrap_or(0);
    let line = |(name, grade, reason): &(String, &str, String)| {
        format!("{name}{}  {grade:10}  {reason}", " ".repeat(widest - name.width())).trim_end().to_owned() + "\n"
    };
    let passed = marks.iter().filter(|mark| mark.grade == Grade::Passed).count();
    rows.iter().map(line).collect::<String>() + &format!("\n{passed} of {} passed.\n", marks.len())
}
