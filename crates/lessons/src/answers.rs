//! The parts of a lesson's file that are only for testing it, and that no reader gets.

use serde_json::Value;

pub fn without_answers(mut lesson: Value) -> Value {
    let remove = |table: &mut Value, key| _ = table.as_object_mut().map(|table| table.remove(key));
    ["right", "wrong"].into_iter().for_each(|key| remove(&mut lesson, key));
    for step in lesson.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
        remove(step, "claim");
    }
    lesson
}
