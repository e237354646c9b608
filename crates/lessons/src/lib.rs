//! Lessons: a few steps that each set up the page, and a task at the end. Those of the course are written in
//! `lessons/`, and a lecturer's own, an exercise, is the same kind of file.

mod answers;
mod bounds;
mod exercise;
mod facts;
mod goal;
mod probe;
mod review;
mod written;

pub use exercise::{Loader, carried, link, template};

use serde::{Deserialize, Serialize};
use whyasm_core::{Request, Scene};
use written::Written;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub summary: String,
    /// The part of the course that it is in. An exercise has none.
    pub part: String,
    /// The last sets the task.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    pub request: Request,
    pub scene: Scene,
    /// The name of the part of the page that it speaks of.
    pub look: String,
}

/// How a reader's work stands to a goal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    /// What the task is about has not been touched.
    Open,
    /// It looks like an answer and is none, for this reason.
    Missed(String),
    Reached,
}

/// A lesson with its goal.
pub struct Task {
    pub lesson: Lesson,
    goal: goal::Goal,
}

fn course() -> Vec<Written> {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/lessons.json")))
        .expect("the tests read the same lessons")
}

/// In the order in which to take them.
pub fn all() -> Vec<Lesson> {
    course().into_iter().map(|written| written.task().lesson).collect()
}

impl Task {
    pub fn of_course(id: &str) -> Option<Self> {
        course().into_iter().find(|written| written.id == id).map(Written::task)
    }

    /// Takes an exercise as a link carries it.
    pub fn of_exercise(json: &str) -> Result<Self, String> {
        let written: Written =
            serde_json::from_str(json).map_err(|error| format!("this exercise cannot be read: {error}"))?;
        let written = Some(written).filter(|it| !it.steps.is_empty()).ok_or("this exercise has no steps")?;
        Ok(Written { id: exercise::id(json), part: String::new(), ..written }.task())
    }

    /// The exercise that a scene carries, or else the lesson that it names.
    pub fn of_scene(scene: &Scene) -> Result<Self, String> {
        let named = || Self::of_course(&scene.lesson.as_ref()?.0);
        scene.exercise.as_deref().map_or_else(|| named().ok_or("it holds no exercise".to_owned()), Self::of_exercise)
    }

    /// `assembly` is what the reader has under Check.
    pub fn judge(&self, request: &Request, assembly: Option<&str>) -> Progress {
        self.lesson.steps.last().map_or(Progress::Open, |step| self.goal.judge(step, request, assembly))
    }
}
