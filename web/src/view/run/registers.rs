//! The registers after a step, with what that changed.

use whyasm_core::{Notation, Register, Trace};
use yew::prelude::*;

/// A wave has 64 lanes, and a few show what goes on.
pub const FEW_LANES: usize = 8;
/// Lanes with no more stand closer together.
const SHORT_DIGITS: usize = 4;

/// After `done` steps. Of several waves, only the one that took the last is shown.
pub fn registers(trace: &Trace, done: usize, notation: Notation, all_lanes: bool) -> Html {
    let (earlier, later) = trace.steps.split_at(done.saturating_sub(1));
    let (active, scope) = later.first().map_or((None, ""), |step| (step.active, &step.scope));
    let differing: Vec<_> = trace.results.iter().filter(|result| result.differs).map(|result| result.lane).collect();
    let row = |register: &Register| {
        let is_it = |change: &&Register| change.name == register.name;
        let before = earlier.iter().rev().flat_map(|step| &step.changes).find(is_it).unwrap_or(register);
        let changed = later.first().filter(|_| done > 0).and_then(|step| step.changes.iter().find(is_it));
        let now = &changed.unwrap_or(before).lanes;
        let value = |lane: usize, notation| {
            let text = written(&now[lane], notation);
            match before.lanes.get(lane).filter(|old| **old != now[lane]) {
                Some(old) => html! { <mark title={format!("It was {}", written(old, notation))}>{ text }</mark> },
                None => text.into(),
            }
        };
        let values = if let [only] = &now[..] {
            let decimal = written(only, if notation == Notation::Hex { Notation::Unsigned } else { notation });
            html! { <>{ value(0, Notation::Hex) }{ " " }<span class="decimal">{ (only.len() > 1).then_some(decimal) }</span></> }
        } else {
            let most = if all_lanes { usize::MAX } else { FEW_LANES };
            let lanes = in_order(now.len(), active, &differing).take(most).map(|(lane, is_on)| {
                html! { <><span class={classes!("lane", (!is_on).then_some("idle"))} data-lane={lane.to_string()}>{ value(lane, notation) }</span>{ " " }</> }
            });
            lanes.chain((now.len() > most).then(|| "…".into())).collect()
        };
        let is_short = now.iter().all(|hex| written(hex, notation).len() <= SHORT_DIGITS);
        html! { <tr><th scope="row" class={changed.map(|_| "changed")}>{ &register.name }</th><td class={is_short.then_some("short")}>{ values }</td></tr> }
    };
    let shown = trace.registers.iter().filter(|register| register.name.starts_with(scope));
    html! { <table class="values" aria-label="Registers"><tbody>{ for shown.map(row) }</tbody></table> }
}

/// Each lane, and whether it is on. In a wave those that are on come first, and among them those whose result differs.
fn in_order(count: usize, active: Option<u64>, differing: &[usize]) -> impl Iterator<Item = (usize, bool)> {
    let rank = move |lane: usize| match active {
        Some(mask) if mask >> (lane % 64) & 1 == 0 => 2,
        Some(_) if differing.contains(&lane) => 0,
        _ => 1,
    };
    (0..3).flat_map(move |wanted| {
        (0..count).filter(move |&lane| rank(lane) == wanted).map(move |lane| (lane, wanted < 2))
    })
}

/// A register's digits say how wide it is.
fn written(hex: &str, notation: Notation) -> String {
    let spare = 64 - 4 * hex.len().clamp(1, 16);
    match (u64::from_str_radix(hex, 16), notation) {
        (Ok(bits), Notation::Signed) => ((bits << spare) as i64 >> spare).to_string(),
        (Ok(bits), Notation::Unsigned) => bits.to_string(),
        _ => hex.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_register_is_signed_at_its_own_width() {
        let all = |hex| [Notation::Signed, Notation::Unsigned, Notation::Hex].map(|notation| written(hex, notation));
        assert_eq!(all("fffffffe"), ["-2", "4294967294", "fffffffe"]);
        assert_eq!(all("00000000fffffffe")[0], "4294967294");
        assert_eq!(all("1"), ["1"; 3]);
    }

    #[test]
    fn the_lanes_of_a_wave_that_are_on_come_first() {
        let order = |active| in_order(4, active, &[0, 3]).collect::<Vec<_>>();
        assert_eq!(order(Some(0b1010)), [(3, true), (1, true), (0, false), (2, false)]);
        assert_eq!(order(None), [0, 1, 2, 3].map(|lane| (lane, true)));
    }
}
