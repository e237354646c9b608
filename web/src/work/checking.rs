//! The worker's side of a check: verdicts as they are reached, and the report on them.

use js_sys::Date;
use whyasm_core::{Checker, Request, Verdict, compile};
use whyasm_views::export::{Evidence, check_report};

use crate::protocol::{Plan, Verdicts};

/// The page is drawn for each part, so they come no faster than this.
const PART_MILLISECONDS: f64 = 150.0;
/// So many functions that differ are run for a report, which keeps that within a job's time.
const MAX_TRACED: usize = 8;

/// Gives the last of them, and `post` gets those before.
pub fn verdicts(request: &Request, other: Option<&str>, Plan(first, done): Plan, post: &dyn Fn(Verdicts)) -> Verdicts {
    let checker = Checker::new(request, other);
    let (count, first) =
        (checker.functions().count(), checker.functions().position(|name| Some(name) == first.as_deref()));
    let rest = (0..count).filter(|&index| Some(index) != first);
    let order: Vec<_> = first.into_iter().chain(rest).filter(|index| done.binary_search(index).is_err()).collect();
    let part = |found| Verdicts { count, notes: checker.notes().iter().map(|it| it.message.clone()).collect(), found };
    let (mut found, mut left, mut due) = (Vec::new(), order.len(), 0.0);
    checker.judge(order, |index, verdict| {
        found.push((index, verdict));
        left -= 1;
        if left > 0 && Date::now() >= due {
            post(part(std::mem::take(&mut found)));
            due = Date::now() + PART_MILLISECONDS;
        }
    });
    part(found)
}

pub fn functions(request: &Request) -> Vec<String> {
    // With other assembly, nothing is lowered.
    Checker::new(request, Some("")).functions().map(str::to_owned).collect()
}

pub fn report(request: &Request, other: &str, verdicts: Vec<Verdict>, link: &str) -> String {
    let (theirs, ours) = (Checker::new(request, Some(other)), Checker::new(request, None));
    let mut evidence: Vec<_> =
        verdicts.into_iter().map(|verdict| Evidence { verdict, trace: None, own: None }).collect();
    let differing = evidence.iter_mut().filter_map(|it| Some((it.verdict.input.clone()?, it)));
    for (input, Evidence { verdict, trace, own }) in differing.take(MAX_TRACED) {
        *trace = theirs.trace(&verdict.function, &input).ok();
        let index = ours.functions().position(|name| name == verdict.function);
        ours.judge(Vec::from_iter(index), |_, found| *own = Some(found));
    }
    check_report(request, &compile(request), other, &evidence, link)
}
