//! The verdicts that have come so far. They outlast their job, so that a check that was put off goes on where it was.

use std::rc::Rc;

use whyasm_core::{Request, Verdict};

use crate::protocol::{Job, Plan, Query, Reply, Verdicts};

struct Check {
    request: Rc<Request>,
    other: Option<String>,
    verdicts: Rc<Verdicts>,
}

/// The last of whyasm's assembly, and the last of other assembly.
#[derive(Default)]
pub struct Checks([Option<Check>; 2]);

impl Checks {
    /// Those on just this request, and on this assembly or else whyasm's.
    pub fn of(&self, request: &Rc<Request>, other: Option<&str>) -> Option<&Rc<Verdicts>> {
        let check = self.0[usize::from(other.is_some())].as_ref()?;
        (check.request == *request && check.other.as_deref() == other).then_some(&check.verdicts)
    }

    /// What would give the rest of them, if any are missing.
    pub fn rest(&self, request: &Rc<Request>, other: Option<&str>, first: Option<&str>) -> Option<Query> {
        let known = self.of(request, other);
        if known.is_some_and(|known| known.is_complete()) {
            return None;
        }
        let done = known.iter().flat_map(|known| &known.found).map(|found| found.0);
        let plan = Plan(first.map(str::to_owned), done.collect());
        Some(match other {
            Some(other) => Query::OtherVerdicts(other.to_owned(), plan),
            None => Query::Verdicts(plan),
        })
    }

    /// Says whether the reply was part of a check.
    pub fn add(&mut self, Job { request, query }: &Job, reply: &Reply) -> bool {
        let Reply::Verdicts(part) = reply else { return false };
        let other = if let Query::OtherVerdicts(other, _) = query { Some(other.clone()) } else { None };
        let mut found = self.of(request, other.as_deref()).map(|known| known.found.clone()).unwrap_or_default();
        for new in &part.found {
            if let Err(place) = found.binary_search_by_key(&new.0, |known| known.0) {
                found.insert(place, new.clone());
            }
        }
        let verdicts = Rc::new(Verdicts { count: part.count, notes: part.notes.clone(), found });
        let slot = &mut self.0[usize::from(other.is_some())];
        *slot = Some(Check { request: request.clone(), other, verdicts });
        true
    }
}

impl Verdicts {
    pub fn is_complete(&self) -> bool {
        self.found.len() >= self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = &Verdict> {
        self.found.iter().map(|found| &found.1)
    }

    pub fn on(&self, function: &str) -> Option<&Verdict> {
        self.iter().find(|verdict| verdict.function == function)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(indices: &[usize]) -> Reply {
        let found = indices.iter().map(|&index| (index, Verdict::not_run(&format!("f{index}"), ""))).collect();
        Reply::Verdicts(Verdicts { count: 3, notes: Vec::new(), found })
    }

    #[test]
    fn a_check_goes_on_where_it_was_and_is_of_one_text_only() {
        let (mut checks, request) = (Checks::default(), Rc::<Request>::default());
        let job = Job { request: request.clone(), query: checks.rest(&request, Some("ret"), None).unwrap() };
        checks.add(&job, &part(&[2, 0]));
        let rest = checks.rest(&request, Some("ret"), None);
        assert!(matches!(rest, Some(Query::OtherVerdicts(_, Plan(_, done))) if done == [0, 2]));

        checks.add(&job, &part(&[1, 2]));
        let names: Vec<_> = checks.of(&request, Some("ret")).unwrap().iter().map(|it| &it.function[..]).collect();
        assert_eq!((names, checks.rest(&request, Some("ret"), None)), (vec!["f0", "f1", "f2"], None));

        let edited = Rc::new(Request { source: "; more".to_owned(), ..Request::default() });
        for (request, other) in [(&request, Some("nop")), (&request, None), (&edited, Some("ret"))] {
            assert_eq!(checks.of(request, other), None);
        }
    }
}
