//! 64-bit values as two halves, with the bits that are known.

use whyasm_core::picture::KnownValue;
use yew::Html;

use super::{Canvas, WIDTH};
use crate::clip::clipped;

const BIT: i32 = 5;
const ROW: i32 = 38;
/// Where each half starts, its name, and its lowest bit.
const HALVES: [(i32, &str, u32); 2] = [(WIDTH - 64 * BIT - 8, "high half", 32), (WIDTH - 32 * BIT, "low half", 0)];

pub fn draw(values: &[KnownValue]) -> (Html, String) {
    let mut canvas = Canvas::default();
    for (left, name, lowest) in HALVES {
        canvas.text("middle faint", (left + 16 * BIT, 10), name);
        for (value, top) in values.iter().zip((16..).step_by(ROW as usize)) {
            for (bit, x) in (lowest..lowest + 32).rev().zip((left..).step_by(BIT as usize)) {
                let (class, height) = match (value.zeros >> bit & 1, value.ones >> bit & 1) {
                    (1, _) => ("zero", 3),
                    (_, 1) => ("one", 16),
                    _ => ("unknown", 9),
                };
                canvas.rect(class, (x, top + 16 - height), (BIT - 1, height));
            }
            canvas.text("middle", (left + 16 * BIT, top + 29), &digits(value, lowest));
        }
    }
    for (value, top) in values.iter().zip((16..).step_by(ROW as usize)) {
        canvas.text("", (0, top + 15), &clipped(&value.label, 7));
    }
    let spoken = |value: &KnownValue| format!("{}: {} {}. ", value.label, digits(value, 32), digits(value, 0));
    let drawing = canvas.finish((WIDTH, 12 + values.len() as i32 * ROW), values.iter().map(spoken).collect());
    let caption = "The operands, then the result. A tall bit is known to be 1, and a flat one to be 0.";
    (drawing, caption.to_owned())
}

/// A half in hexadecimal, with `?` for a digit that is not wholly known.
fn digits(value: &KnownValue, lowest: u32) -> String {
    let digit = |shift: u32| {
        let is_known = (value.zeros | value.ones) >> shift & 15 == 15;
        char::from_digit((value.ones >> shift & 15) as u32, 16).filter(|_| is_known).unwrap_or('?')
    };
    "0x".chars().chain((0..8).rev().map(|index| digit(lowest + 4 * index))).collect()
}
