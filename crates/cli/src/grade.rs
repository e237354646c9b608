//! `whyasm grade`: a mark for each link, by the code that checks the goal in the page.

use crate::{exercise, link, read, render, write};
use serde::Serialize;
use std::path::Path;
use unicode_width::UnicodeWidthStr;
use whyasm_core::{Permalink, PermalinkError};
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
            marks.push(mark(&task, format!("link {number}"), answer));
            continue;
        }
        match read(Some(Path::new(answer)).filter(|_| answer != "-")) {
            Ok(text) => marks.extend(links(answer, &text).into_iter().map(|(name, link)| mark(&task, name, link))),
            Err(reason) => marks.push(Mark { name: answer.clone(), grade: Grade::Unread, reason }),
        }
    }
    write(None, &if as_json { render::json(&marks) } else { table(&marks) })?;
    Ok(marks.iter().any(|mark| mark.grade != Grade::Passed).into())
}

/// Each with a name. A file with one link is one student's, and one with several has a line for each student.
fn links<'a>(file: &str, text: &'a str) -> Vec<(String, &'a str)> {
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let has_link = |line: &&str| Permalink::decode(line) != Err(PermalinkError::NotALink);
    let named = |(line, number): (&'a str, usize)| {
        let before = &line[..line.find("#v").unwrap_or(line.len())];
        let address = before.find("://").map(|at| before[..at].trim_end_matches(|c: char| c.is_ascii_lowercase()));
        let name = address.unwrap_or(before).replace('"', "");
        let name = name.trim_matches(|c: char| c.is_whitespace() || ",;:<".contains(c));
        (if name.is_empty() { format!("{file}, link {number}") } else { name.to_owned() }, line)
    };
    match lines().filter(has_link).count() {
        0 | 1 => vec![(file.to_owned(), lines().find(has_link).unwrap_or_default())],
        // The first line may be a heading. After it, one without a link is a student who has handed in none.
        _ => lines()
            .enumerate()
            .filter(|(at, line)| *at > 0 || has_link(line))
            .map(|it| it.1)
            .zip(1..)
            .map(named)
            .collect(),
    }
}

fn mark(task: &Task, name: String, link: &str) -> Mark {
    let Permalink { request, scene, .. } = match Permalink::decode(link) {
        Ok(link) => link,
        Err(PermalinkError::NotALink) => return Mark { name, grade: Grade::Unread, reason: "there is no link".into() },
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
