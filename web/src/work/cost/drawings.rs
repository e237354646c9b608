//! The three drawings of a loop: what waits for what, when each instruction runs, and how busy each port is.

use super::tree::{Node, element, figure, path, rect, text, title};
use crate::clip::clipped;
use whyasm_core::{FunctionCost, Limit, Run, Stretch, Timing};

const ROW: f64 = 15.0;
/// The width of a letter, and about the room in the pane.
const LETTER: f64 = 6.7;
const WIDTH: f64 = 450.0;
const MAX_ROWS: usize = 160;

/// One loop of one function. `is_own` says that its lines are those of the assembly in the page.
#[derive(Clone, Copy)]
pub struct Sitter<'a> {
    pub function: &'a FunctionCost,
    pub stretch: &'a Stretch,
    pub is_own: bool,
}

impl Sitter<'_> {
    fn timing(&self, step: usize) -> &Timing {
        &self.function.instructions[self.stretch.steps[step].instruction]
    }

    /// The shapes of one instruction. A click on them shows why it is there.
    fn row(&self, step: usize, hint: String, shapes: impl IntoIterator<Item = Node>) -> Node {
        let line: (_, &dyn ToString) = ("data-line", &self.timing(step).line);
        element("g", self.is_own.then_some(line).as_slice(), [title(hint)].into_iter().chain(shapes))
    }

    /// The instructions stand in their order, with an arc from each result to each of its readers.
    pub fn dependences(&self) -> Node {
        const GUTTER: f64 = 96.0;
        let steps = &self.stretch.steps[..self.stretch.steps.len().min(MAX_ROWS)];
        let (middle, mut arcs, mut rows) = (|step: usize| ROW * (step as f64 + 1.5), Vec::new(), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            for input in step.inputs.iter().filter(|input| input.from < steps.len()) {
                // An instruction that feeds itself gets a small ring.
                let spread = if input.from == index { 4.0 } else { 0.0 };
                let (from, to) = (middle(input.from) + spread, middle(index) - spread);
                let reach = (10.0 + 5.0 * (from - to).abs().sqrt() * if input.is_carried { 1.3 } else { 1.0 })
                    .min(1.3 * GUTTER - 8.0);
                let (x, bend) = (GUTTER - 4.0, (GUTTER - 4.0 - reach).round());
                let class = [("arc", true), ("carried", input.is_carried), ("critical", input.is_critical)];
                let class = class.map(|(class, holds)| if holds { class } else { "" }).join(" ");
                let d = format!("M{x} {from}C{bend} {from} {bend} {to} {x} {to}m-4 -3l4 3l-4 3");
                let when = if input.is_carried { ", from the iteration before" } else { "" };
                arcs.push((input.is_critical, path(&class, &d, Some(format!("{}{when}", input.through)))));
            }
            let (timing, y) = (self.timing(index), middle(index) + 4.0);
            let class = if step.is_critical { "strong" } else { "" };
            let latency = match (timing.latency, timing.load_cycles) {
                (None, _) => "?".to_owned(),
                (Some(whole), 0) => whole.to_string(),
                (Some(whole), load) => format!("{load}+{}", whole - load),
            };
            let words = clipped(&timing.text, ((WIDTH - GUTTER - 40.0) / LETTER) as usize);
            let band = step.is_critical.then(|| rect("band", (GUTTER, y - 11.0), (WIDTH - GUTTER, ROW - 1.0)));
            let shapes = band
                .into_iter()
                .chain([text(class, (GUTTER + 4.0, y), &words), text("end", (WIDTH - 4.0, y), &latency)]);
            rows.push(self.row(index, format!("{}: {timing}", timing.text), shapes));
        }
        arcs.sort_by_key(|arc| arc.0);
        let head = text("end faint", (WIDTH - 4.0, 11.0), "latency");
        let shapes = [head].into_iter().chain(arcs.into_iter().map(|arc| arc.1)).chain(rows).collect();
        let marked = match self.stretch.bounds.iter().find(|bound| bound.limit == Limit::Chain) {
            Some(bound) => format!(" Marked: {}.", bound.cause),
            None => String::new(),
        };
        let carried = if self.stretch.label.is_some() { " A dashed one comes from the iteration before." } else { "" };
        let cut = if steps.len() < self.stretch.steps.len() {
            format!(" The first {MAX_ROWS} are shown.")
        } else {
            String::new()
        };
        let has_loads = (0..steps.len()).any(|step| self.timing(step).load_cycles > 0);
        let sums =
            if has_loads { " In a sum, the first part is a load, which waits only for its address." } else { "" };
        let caption =
            format!("An arc leads from a result to an instruction that reads it.{carried}{sums}{marked}{cut}");
        figure("Dependences", (WIDTH, middle(steps.len())), shapes, &caption)
    }

    pub fn timeline(&self) -> Node {
        const LEFT: f64 = 150.0;
        let runs = &self.stretch.timeline;
        let end = runs.iter().map(|run| run.ends.max(run.starts + 1)).max().unwrap_or(1);
        let scale = ((WIDTH - LEFT - 12.0) / f64::from(end)).min(16.0);
        let (x, bottom) =
            (|cycle: u32| (10.0 * (LEFT + scale * f64::from(cycle))).round() / 10.0, ROW * (runs.len() + 1) as f64);
        let steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u32.pow(power)));
        let tick = { steps }.find(|&tick| scale * f64::from(tick) >= 28.0).unwrap_or(end);
        let mut shapes = Vec::new();
        for cycle in (0..=end).step_by(tick as usize) {
            shapes.push(text("middle faint tiny", (x(cycle), 9.0), &cycle.to_string()));
            shapes.push(path("grid", &format!("M{} 12V{bottom}", x(cycle)), None));
        }
        for (index, &Run { iteration, step, arrives, ready, starts, ends, .. }) in runs.iter().enumerate() {
            let (y, timing) = (ROW * (index + 1) as f64, self.timing(step));
            let line = |class, from, to| {
                (from < to).then(|| path(class, &format!("M{} {}H{}", x(from), y + 7.0, x(to)), None))
            };
            let bar = rect(
                &format!("hue{}", iteration % 8),
                (x(starts), y + 2.0),
                ((x(ends) - x(starts)).max(2.0), ROW - 5.0),
            );
            let label = text("", (0.0, y + 11.0), &clipped(&timing.text, (LEFT / LETTER) as usize - 1));
            let waits = [line("waiting", arrives, ready), line("limit", ready, starts)].into_iter().flatten();
            let hint =
                format!("{}: its turn comes in cycle {arrives}, it starts in {starts} and ends in {ends}", timing.text);
            shapes.push(self.row(step, hint, [label, bar].into_iter().chain(waits)));
        }
        let iterations = runs.last().map_or(1, |run| run.iteration + 1);
        let colours = if iterations > 1 {
            format!(" Each of the first {iterations} iterations has a colour.")
        } else {
            String::new()
        };
        let port =
            if runs.iter().any(|run| run.ready < run.starts) { ", and a dashed one the wait for a port" } else { "" };
        let caption = format!(
            "Cycles run to the right. A bar is an instruction's latency. A line is its wait for operands{port}.{colours}"
        );
        figure("Timeline", (WIDTH, bottom + 2.0), shapes, &caption)
    }

    pub fn pressure(&self) -> Option<Node> {
        let Stretch { pressure, cycles, label, .. } = self.stretch;
        let bars: Vec<_> = pressure.iter().map(|port| (&*port.port, port.cycles, port.cycles == *cycles)).collect();
        let unit = if label.is_some() { " of an iteration" } else { "" };
        let caption = format!(
            "The cycles{unit} for which each is busy, if the work is spread as evenly as it can be. The dashed line is the estimate."
        );
        (!bars.is_empty()).then(|| bar_chart("Pressure on each port", &bars, (*cycles, *cycles), &caption))
    }
}

/// Each bar has a name and a length, and may be the limit. The scale reaches `most`.
pub fn bar_chart(label: &str, bars: &[(&str, f64, bool)], (mark, most): (f64, f64), caption: &str) -> Node {
    let left = LETTER * bars.iter().map(|bar| bar.0.len()).max().unwrap_or(0) as f64 + 8.0;
    let length = |value: f64| ((WIDTH - left - 50.0) * value / most.max(0.01)).round();
    let (mut shapes, height) = (Vec::new(), ROW * bars.len() as f64 + 2.0);
    for (index, &(name, value, is_limit)) in bars.iter().enumerate() {
        let y = ROW * index as f64;
        shapes.push(text(if value == 0.0 { "end faint" } else { "end" }, (left - 6.0, y + 11.0), name));
        shapes.push(rect(if is_limit { "over" } else { "area" }, (left, y + 2.0), (length(value), ROW - 4.0)));
        shapes.push(text(if is_limit { "end strong" } else { "end" }, (WIDTH - 4.0, y + 11.0), &value.to_string()));
    }
    shapes.push(path("limit", &format!("M{} 0V{height}", left + length(mark)), None));
    figure(label, (WIDTH, height), shapes, caption)
}
