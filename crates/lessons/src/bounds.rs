//! What a goal can ask of the code in a word: that it agrees, how fast and how long it is, and what it is made of.

use crate::goal::Goal;
use whyasm_core::{
    Finding, FunctionCost, Judgement, Request, Stretch, Timing, Verdict, check, counted, cycles, estimate,
    first_lacked, is_instruction, read,
};

/// The reader's code, beside the task's own IR and target.
pub(crate) struct Answer<'a> {
    pub start: &'a Request,
    pub assembly: &'a str,
    /// The processor that costs are estimated for.
    pub model: Option<&'a str>,
}

impl Goal {
    pub(crate) fn must_agree(&self) -> bool {
        self.agrees.unwrap_or(!self.has_needs())
    }

    /// Fails with the first that the code is past.
    pub(crate) fn judge_bounds(&self, answer: &Answer) -> Result<(), String> {
        let verdicts = if self.must_agree() { answer.agreement()? } else { Vec::new() };
        let functions = estimate(&answer.bare(), Some(answer.assembly), answer.model).functions;
        let lines = functions.iter().flat_map(|function| &function.instructions).map(|timing| timing.text.as_str());
        if let Some((line, feature)) = first_lacked(answer.start, lines) {
            return Err(format!("`{line}` needs {feature}, which the task's target lacks"));
        }
        if !self.uses.is_empty() || !self.avoids.is_empty() || self.most_instructions.is_some() {
            self.judge_instructions(answer, &verdicts)?;
        }
        self.most_cycles.map_or(Ok(()), |most| answer.judge_cycles(most))
    }

    fn judge_instructions(&self, answer: &Answer, verdicts: &[Verdict]) -> Result<(), String> {
        let (family, functions) = (read(answer.start).family, answer.costs(&answer.bare())?);
        let all = || functions.iter().flat_map(|function| &function.instructions);
        let is = |name: &str, timing: &Timing| is_instruction(&family, name, &timing.text) == Some(true);
        // One that never runs, or that only stands in a function of the reader's own, does none of the work.
        let runs = |function: &FunctionCost, timing: &Timing| {
            let coverage = verdicts.iter().find(|it| it.function == function.name).and_then(|it| it.coverage.as_ref());
            let has_run = coverage.map(|it| it.never_run.iter().all(|lines| !lines.contains(&(timing.line as usize))));
            has_run.unwrap_or(verdicts.is_empty())
        };
        let own = answer.costs(answer.start)?;
        for name in &self.uses {
            if !own.iter().any(|it| it.instructions.iter().any(|timing| is(name, timing) && runs(it, timing))) {
                let is_idle = all().any(|timing| is(name, timing));
                return Err(format!(
                    "the code must use `{name}`{}",
                    if is_idle { " where it does the work" } else { "" }
                ));
            }
        }
        if let Some((name, found)) = self.avoids.iter().find_map(|name| Some((name, all().find(|it| is(name, it))?))) {
            return Err(format!("the code must do without `{name}`, and has `{}`", found.text));
        }
        match self.most_instructions.filter(|&most| all().count() > most) {
            Some(most) => Err(format!("the code has {}, and may have {most}", counted(all().count(), "instruction"))),
            None => Ok(()),
        }
    }
}

impl Answer<'_> {
    /// Every function of the task must have been run, and must agree.
    pub fn agreement(&self) -> Result<Vec<Verdict>, String> {
        let Judgement { verdicts, diagnostics, .. } = check(self.start, Some(self.assembly));
        match verdicts.iter().find(|verdict| verdict.finding != Finding::Agrees) {
            Some(Verdict { function, finding: Finding::Differs, detail, .. }) => {
                Err(format!("`@{function}` no longer does what it did: {detail}"))
            }
            Some(Verdict { function, detail, .. }) => Err(format!("`@{function}` could not be run: {detail}")),
            None if verdicts.is_empty() => Err(diagnostics
                .into_iter()
                .find(|it| it.is_error())
                .map_or("there is no function".into(), |it| it.message)),
            None => Ok(verdicts),
        }
    }

    fn costs(&self, request: &Request) -> Result<Vec<FunctionCost>, String> {
        let found = estimate(request, Some(self.assembly), self.model);
        let refusals = found.functions.iter().filter_map(|function| function.refusal.as_ref());
        match found.diagnostics.iter().filter(|it| it.is_error()).map(|it| &it.message).chain(refusals).next() {
            Some(reason) => Err(format!("the code has no estimate: {reason}")),
            None => Ok(found.functions),
        }
    }

    /// The target alone. Its estimate has the functions that the reader has added too, in which anything could be hidden.
    fn bare(&self) -> Request {
        let is_target = |line: &&str| line.trim_start().starts_with("target triple") || line.contains("RUN:");
        let source = self.start.source.lines().filter(is_target).flat_map(|line| [line, "\n"]).collect();
        Request { source, ..self.start.clone() }
    }

    pub fn judge_cycles(&self, most: f64) -> Result<(), String> {
        let usual = estimate(self.start, None, self.model).functions;
        let is_usual =
            |omission: &&String| usual.iter().flat_map(|it| &it.stretches).any(|it| it.omissions.contains(omission));
        for FunctionCost { name, stretches, .. } in self.costs(self.start)? {
            let slowest = stretches.iter().max_by(|a, b| a.cycles.total_cmp(&b.cycles));
            let slowest = slowest.ok_or(format!("`@{name}` has no estimate of cycles"))?;
            let depth = |stretches: &[Stretch]| stretches.iter().map(|it| it.depth).max();
            let allowed = usual.iter().find(|it| it.name == name).and_then(|it| depth(&it.stretches));
            // Only innermost loops are estimated, so an idle one would hide all that is round it.
            if allowed.is_some() && depth(&stretches) > allowed {
                let place = if allowed == Some(0) { "a loop" } else { "a loop within a loop" };
                return Err(format!(
                    "the cycles of `@{name}` cannot be counted, as it has {place} where the task has none"
                ));
            }
            // The figure is judged as it is shown.
            if cycles(slowest.cycles) != cycles(most) && slowest.cycles > most {
                let what = if slowest.label.is_some() { "a round of the loop in " } else { "" };
                return Err(format!(
                    "{what}`@{name}` takes {}, and may take {most}: {}",
                    cycles(slowest.cycles),
                    slowest.cause
                ));
            } else if let Some(omission) = stretches.iter().flat_map(|it| &it.omissions).find(|it| !is_usual(it)) {
                return Err(format!(
                    "the cycles of `@{name}` cannot be counted, as the estimate leaves out {omission}"
                ));
            }
        }
        Ok(())
    }
}
