//! The decisions on a loop's plan, in words and as a picture.

use super::body::{Cause, Step, base_of};
use super::search::{MAX_LIVE, Rated, Search};
use super::splice::Site;
use super::{COPY, MAX_INSTRUCTIONS, PIPELINE, PLAN, SHORT, STAGE};
use crate::passes::loops::title;
use crate::subtarget::Context;
use std::ops::Range;
use whyasm_codegen::mir::{Function, Inst, Operand, Origin, VReg};
use whyasm_codegen::reasons::counted;
use whyasm_rules::Attempt;
use whyasm_rules::picture::{Overlap, Picture};

/// Where an instruction stands, with the number of the rotation that has put it there. In the loop, that is the last.
#[derive(Clone, Copy)]
pub enum Part {
    Before,
    Within(i32),
    After(i32),
}

/// A loop, as reasons know it.
pub struct About {
    header: Option<u32>,
    /// That of its set-up.
    origin: Origin,
}

fn rounds(count: i32) -> String {
    counted(count as u32, "round")
}

fn cost(rated: &Rated) -> String {
    let stalls = if rated.cycles > rated.packets { format!(" in {} cycles", rated.cycles) } else { String::new() };
    counted(rated.packets as u32, "packet") + &stalls
}

fn registers(attempt: Attempt, rated: &Rated) -> Attempt {
    let condition = format_args!("it keeps at most {} registers and {} predicates busy", MAX_LIVE[0], MAX_LIVE[1]);
    attempt.guard(condition, rated.has_registers(), || {
        format!(
            "the plan keeps {} and {} busy",
            counted(rated.live[0], "register"),
            counted(rated.live[1], "predicate")
        )
    })
}

fn picture(cx: &Context, search: &Search, rated: &Rated) -> Picture {
    let mut cycles = vec![Vec::new(); rated.plan.length() as usize];
    let planned = search.body.steps.iter().zip(&rated.plan.times).zip(&search.needs.forms);
    for ((step, &time), form) in planned.filter_map(|(planned, form)| Some((planned, form.as_ref()?))) {
        let name = step.inst.reg_defs().next().map(|def| search.function.holders[def.vreg.index()]);
        let name = name.and_then(|node| cx.view().written_name(node)).map(|name| format!(" for {name}"));
        cycles[time as usize].push(form.row.mnemonic().unwrap_or("move").to_owned() + &name.unwrap_or_default());
    }
    Picture::Overlap(Overlap { interval: rated.plan.interval as u32, cycles })
}

impl About {
    pub fn of(function: &Function, site: Site) -> Self {
        Self {
            header: function.blocks[site.block].source,
            origin: function.blocks[site.entrance].insts[site.set_up].origin,
        }
    }

    fn title(&self, cx: &Context) -> String {
        title(cx.view(), self.header)
    }

    pub fn planning(&self, cx: &Context, count: usize, chosen: Option<&Rated>) -> Attempt {
        let attempt = cx.attempt_for(&PLAN, self.origin).remarking(String::new).guard(
            format_args!("the loop has at most {MAX_INSTRUCTIONS} instructions and variables"),
            count <= MAX_INSTRUCTIONS,
            || format!("{} has {count}", self.title(cx)),
        );
        let Some(chosen) = chosen else { return attempt };
        registers(attempt, chosen).saying(|| format!("{} is planned as {}", self.title(cx), cost(chosen)))
    }

    /// `known` is the number of rounds, if that is a constant.
    pub fn overlapping(
        &self,
        cx: &Context,
        search: &Search,
        plain: &Rated,
        found: Option<&Rated>,
        known: Option<i32>,
    ) -> Attempt {
        let attempt = (cx.attempt_for(&PIPELINE, self.origin).remarking(String::new))
            .guard("the function is not to be kept small", !cx.target.is_small, || {
                if cx.target.is_small { "it has `optsize` or `minsize`" } else { "it has neither `optsize` nor `minsize`" }.to_owned()
            })
            .guard("a round can start before the last has ended", found.is_some(), || {
                let (least, limit) = search.needs.least_packets();
                match found {
                    Some(found) => format!("one can start every {}", counted(found.plan.interval as u32, "cycle")),
                    None if least >= plain.cycles => format!("a round takes {} by itself, and no fewer can hold it, as {limit}", cost(plain)),
                    None if Search::least_interval(search.needs, least, plain.cycles) >= plain.cycles => {
                        format!("a round takes {} by itself, and must wait as long for values, registers or memory of the last", cost(plain))
                    }
                    None => format!("a round takes {} by itself, and no faster plan was found", cost(plain)),
                }
            });
        let Some(found) = found else { return attempt };
        let (stages, [with, without]) = (found.plan.stages(), [found, plain].map(|it| it.total(search.rounds)));
        registers(attempt, found)
            .guard("the loop has as many rounds as would overlap", known.is_none_or(|known| known >= stages), || {
                match known {
                    Some(known) => format!("it has {known}, and {stages} would overlap"),
                    None => format!("a test skips it if it has fewer than {stages}"),
                }
            })
            .guard(
                "that saves more than starting and ending it costs",
                with < without || !plain.has_registers(),
                || format!("{} would take about {} cycles, against {}", rounds(search.rounds), with[0], without[0]),
            )
            .saying(|| {
                format!(
                    "{stages} rounds of {} overlap, so that each takes {} rather than {}",
                    self.title(cx),
                    cost(found),
                    cost(plain)
                )
            })
            .drawing(|| picture(cx, search, found))
    }

    /// Gives a copy that the plan has added its origin.
    pub fn explain_copy(&self, cx: &mut Context, function: &Function, step: &mut Step) {
        let Some((cause, source)) = step.cause.zip(step.inst.reg_operand(1)) else { return };
        let holder = |value: VReg| function.holders[value.index()];
        let value = holder(source.vreg);
        let aim = || match cause {
            Cause::Overwritten(result) => format!("for {}", holder(result)),
            Cause::ReadAfter => "for the code after the loop".to_owned(),
            Cause::Next(param) => format!("as the next round's {}", holder(param)),
        };
        let why = match cause {
            Cause::Overwritten(_) => "That is worked out in its operand's register, and the operand is still needed.",
            Cause::ReadAfter => "By then its own register has the value for a further round.",
            Cause::Next(_) => "It is not made in that variable's register, so it must be brought there.",
        };
        let attempt = cx.attempt_for(&COPY, self.origin).covering([value]).captioned(|| format!("copy {value}"));
        let attempt = attempt.aiming(aim).for_purpose(|| format!("Copies {value} {}. {why}", aim()));
        step.inst.origin = cx.decide(attempt).map_or(Origin::Unexplained, |fired| fired.origin());
    }

    /// Says which round an instruction works for, and lists the decisions on the plan with it.
    pub fn explain_step(&self, cx: &mut Context, step: &mut Step, part: Part, decisions: Range<u32>) {
        if !cx.journal.settings.explain {
            return;
        }
        // The offset that selection has spoken of may have changed.
        let address = cx.view().node_of(step.inst.origin).and_then(|node| cx.graph[node].operands.first().copied());
        let mode =
            address.filter(|_| step.floats && base_of(&step.inst).is_some()).and_then(|it| cx.graph.source(it).maker);
        cx.journal.mute_remarks(mode.map(|made| made.0).as_slice());
        let lead = step.lead as i32;
        let remark = match part {
            Part::Within(0) => None,
            Part::Within(_) if lead == 0 => {
                Some("Rounds overlap, and this is for the oldest that is under way.".to_owned())
            }
            Part::Within(_) => Some(format!("Rounds overlap, and this works {} ahead of the oldest.", rounds(lead))),
            Part::Before => {
                Some(format!("Rounds overlap, so this is done for round {} before the loop starts.", lead + 1))
            }
            Part::After(turn) => Some(match turn - 1 - lead {
                0 => "Rounds overlap, so this is done for the last one after the loop.".to_owned(),
                earlier => format!("Rounds overlap, so this is done for the last but {earlier} after the loop."),
            }),
        };
        let first = cx.journal.decision_count();
        remark.map(|remark| cx.decide(cx.attempt_for(&STAGE, step.inst.origin).remarking(|| remark)));
        cx.state.notes.give(&mut step.inst, decisions.chain(first..cx.journal.decision_count()));
    }

    pub fn explain_set_up(&self, cx: &mut Context, set_up: &mut Inst, turns: i32, decisions: Range<u32>) {
        let first = cx.journal.decision_count();
        if turns > 0 {
            let count = if let Operand::Imm(count) = set_up.operands[0] {
                format!(", which leaves {count}")
            } else {
                String::new()
            };
            let purpose = || {
                let (title, worth) = (self.title(cx), rounds(turns));
                format!(
                    "Tells the core how often to repeat {title}. Its rounds overlap, so the work of {worth} is done before and after it{count}."
                )
            };
            cx.decide(cx.attempt_for(&SHORT, self.origin).for_purpose(purpose));
        }
        cx.state.notes.give(set_up, decisions.chain(first..cx.journal.decision_count()));
    }

    fn adding(&self, cx: &mut Context, purpose: impl FnOnce(String) -> String) -> Origin {
        let attempt = (cx.attempt_for(&SHORT, self.origin).for_purpose(|| purpose(self.title(cx))))
            .captioned(|| format!("count the rounds of {}", self.title(cx)));
        cx.decide(attempt).map_or(Origin::Unexplained, |fired| fired.origin())
    }

    /// The origin of the instruction that makes the count smaller.
    pub fn counting(&self, cx: &mut Context, turns: i32) -> Origin {
        self.adding(cx, |title| {
            format!("Takes {turns} from the count of {title}. Its rounds overlap, so the work of {} is done before and after it.", rounds(turns))
        })
    }

    /// The origins of the test whether there is another round, and of its jump.
    pub fn guarding(&self, cx: &mut Context, turn: i32) -> [Origin; 2] {
        let test = self.adding(cx, |title| {
            format!("Tests whether {title} has more than {}. Its rounds overlap, and none may be started that the IR does not run.", rounds(turn))
        });
        let jump = self.adding(cx, |title| {
            format!("If {title} has only {}, there is no other to overlap with, so this goes straight to the code that ends what has been started.", rounds(turn))
        });
        [test, jump]
    }

    /// Names the smaller count, or the test whether it is more than a number.
    pub fn name_count(&self, cx: &mut Context, value: VReg, tested: Option<i32>) {
        if cx.journal.settings.explain {
            let title = self.title(cx);
            let name = tested
                .map_or(format!("the count of {title}"), |turn| format!("whether {title} has over {}", rounds(turn)));
            cx.journal.name_register(value, name);
        }
    }
}
