//! What a change does to the cost, and which of several codes is the fastest.

use whyasm_core::{FunctionCost, Request, compile, counted, cycles, estimate};

/// The loops of some functions, or if they have none, their longest paths.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    model: String,
    cycles: f64,
    loops: usize,
    /// What the figure leaves out. Two that leave out the same can still be compared.
    omissions: Vec<String>,
    /// The least of any kernel.
    occupancy: Option<u32>,
}

impl Measure {
    /// Absent unless each has an estimate, and all for one processor.
    pub fn of(functions: &[FunctionCost]) -> Option<Self> {
        let model = &functions.first()?.model;
        functions.iter().all(|function| function.refusal.is_none() && function.model == *model).then_some(())?;
        let all = || functions.iter().flat_map(|function| &function.stretches);
        let loops = all().filter(|stretch| stretch.label.is_some()).count();
        let counted = || all().filter(|stretch| stretch.label.is_some() == (loops > 0));
        Some(Self {
            model: model.clone(),
            cycles: counted().map(|stretch| stretch.cycles).sum(),
            loops,
            omissions: counted().flat_map(|stretch| stretch.omissions.clone()).collect(),
            occupancy: functions.iter().filter_map(|function| Some(function.resources.as_ref()?.occupancy)).min(),
        })
    }

    pub fn of_request(request: &Request, function: Option<&str>) -> Option<Self> {
        let mut functions = estimate(request, None, None).functions;
        functions.retain(|own| function.is_none_or(|name| own.name == name));
        Self::of(&functions)
    }

    fn unit(&self) -> String {
        match self.loops {
            0 => String::new(),
            1 => " an iteration".to_owned(),
            loops => format!(" for one iteration of each of {loops} loops"),
        }
    }

    /// Whether the difference between the two figures is one between the codes.
    fn is_like(&self, other: &Self) -> bool {
        (&self.model, self.loops, &self.omissions) == (&other.model, other.loops, &other.omissions)
    }

    fn figure(&self) -> String {
        let about = if self.omissions.is_empty() { "about" } else { "over" };
        format!("{about} {}{} on {}", cycles(self.cycles), self.unit(), self.model)
    }

    /// "about 3 cycles an iteration on Skylake"
    pub fn words(&self) -> String {
        self.figure() + &self.occupancy.map(|waves| format!(", occupancy {waves}")).unwrap_or_default()
    }

    /// "about 3 cycles an iteration on Skylake, down from 4"
    pub fn since(&self, before: &Self) -> String {
        let moved = |now: f64, then: f64| match now - then {
            gap if gap.abs() < 0.005 => "as before".to_owned(),
            gap => format!("{} from {}", if gap > 0.0 { "up" } else { "down" }, (then * 100.0).round() / 100.0),
        };
        let time = if self.is_like(before) {
            moved(self.cycles, before.cycles)
        } else {
            format!("and was {}", before.figure())
        };
        let waves = self.occupancy.zip(before.occupancy);
        let waves = waves.map(|(now, then)| format!("; occupancy {now}, {}", moved(now.into(), then.into())));
        format!("{}, {time}{}", self.figure(), waves.unwrap_or_default())
    }

    /// Whether it is known to be no slower than another on the same processor. What that leaves out only adds to it.
    fn keeps_up_with(&self, other: &Self) -> bool {
        (self.is_like(other) || self.omissions.is_empty() && self.loops == other.loops) && self.cycles <= other.cycles
    }

    /// Among those for its own processor, none may be faster, and one must be slower.
    pub fn is_fastest(&self, all: &[&Self]) -> bool {
        let rivals = || all.iter().filter(|other| other.model == self.model);
        rivals().all(|other| self.keeps_up_with(other)) && rivals().any(|other| !other.keeps_up_with(self))
    }

    pub fn model(&self) -> &str {
        &self.model
    }
}

/// What a function would lose without a rule, which is found by lowering it so. Absent if it is then refused.
pub fn saving(request: &Request, rule: &str, function: &str) -> Option<String> {
    let with = Request { explain: false, question: None, ..request.clone() };
    let mut without = with.clone();
    without.enabled_rules.retain(|id| id != rule);
    without.disabled_rules.push(rule.to_owned());
    let size = |request| Some(compile(request).functions.iter().find(|it| it.name == function)?.instruction_count);
    let instructions = f64::from(size(&without)?) - f64::from(size(&with)?);
    let mut changes = vec![(instructions, counted(instructions.abs(), "instruction"))];
    let measures = Measure::of_request(&with, Some(function)).zip(Measure::of_request(&without, Some(function)));
    let mut is_timed = false;
    if let Some((with, without)) = &measures {
        is_timed = with.is_like(without);
        let time = if is_timed { without.cycles - with.cycles } else { 0.0 };
        changes.push((time, format!("about {}{} on {}", cycles(time.abs()), with.unit(), with.model)));
        let avoided = without.omissions.iter().find(|omission| !with.omissions.contains(omission));
        changes.extend(avoided.map(|omission| (1.0, omission.clone())));
        let waves = with.occupancy.zip(without.occupancy).map_or(0.0, |(now, then)| f64::from(now) - f64::from(then));
        changes.push((waves, format!("{} of occupancy", counted(waves.abs(), "wave"))));
    }
    let part = |verb: &str, sign: f64| {
        let items: Vec<_> = changes.iter().filter(|change| change.0 * sign >= 0.005).map(|change| &*change.1).collect();
        (!items.is_empty()).then(|| format!("{verb} {}", items.join(" and ")))
    };
    let parts: Vec<_> = [part("saves", 1.0), part("costs", -1.0)].into_iter().flatten().collect();
    let nothing = if is_timed { "saves no instruction, and by the estimate no time" } else { "saves no instruction" };
    Some(format!(
        "In @{function} this rule {}.",
        if parts.is_empty() { nothing.to_owned() } else { parts.join(", and ") }
    ))
}
