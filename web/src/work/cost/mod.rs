//! What the page says of costs: beside the assembly, and in the view of its own.

mod drawings;
mod tree;

use crate::protocol::Figure;
use drawings::{Sitter, bar_chart};
use tree::{Node, classed, element, prose};
use whyasm_core::{Estimate, FunctionCost, Request, Stretch, cycles, estimate};
use whyasm_views::cost::Measure;

/// So many loops of a function are drawn, and so many of its waits listed.
const MAX_LOOPS: usize = 8;
const MAX_WAITS: usize = 40;

fn short(stretch: &Stretch) -> String {
    format!("{} {}", if stretch.omissions.is_empty() { '≈' } else { '>' }, cycles(stretch.cycles))
}

/// For each loop, kernel and instruction of whyasm's code, in the order of their lines.
pub fn figures(request: &Request, model: Option<&str>) -> Vec<Figure> {
    let mut figures = Vec::new();
    for function in estimate(request, None, model).functions.iter().filter(|function| function.refusal.is_none()) {
        let mut head = (function.line, String::new(), String::new());
        if let Some(resources) = &function.resources {
            (head.1, head.2) = (format!("occupancy {}", resources.occupancy), format!("{resources}. "));
        }
        for stretch in &function.stretches {
            let sentence = stretch.sentence(&function.model) + ".";
            match stretch.label {
                Some(_) => figures.push((stretch.line, short(stretch), sentence)),
                None => head.2 += &sentence,
            }
        }
        figures.push(head);
        let mut waits = function.waits.iter().peekable();
        for (index, timing) in function.instructions.iter().enumerate() {
            let mut words = format!("Estimated for {}: {timing}.", function.model);
            while let Some(wait) = waits.next_if(|wait| wait.instruction == index) {
                words += &format!(" It {}.", wait.sentence(function));
            }
            figures.push((timing.line, String::new(), words));
        }
    }
    figures.sort_by_key(|figure| figure.0);
    figures
}

/// The models to choose from, and as trees what is said of a function: in whyasm's code, and in the other.
pub fn view(
    request: &Request,
    function: &str,
    model: Option<&str>,
    other: Option<&str>,
) -> (Vec<(String, String)>, [String; 2]) {
    let own = estimate(request, None, model);
    let find = |estimate: &Estimate| estimate.functions.iter().position(|found| found.name == function);
    let chosen = find(&own).or((!own.functions.is_empty()).then_some(0)).map(|index| &own.functions[index]);
    let first = chosen.map_or_else(|| faults(&own), |chosen| sections(chosen, true));
    let second = other.map(|assembly| {
        let theirs = estimate(request, Some(assembly), model);
        let Some(found) = find(&theirs).map(|index| &theirs.functions[index]) else { return faults(&theirs) };
        let measure = |function| Measure::of(std::slice::from_ref(function));
        let contrast = chosen.and_then(measure).zip(measure(found)).map(|(ours, theirs)| {
            classed("p", "answer", [format!("This code: {}. whyasm's: {}.", theirs.words(), ours.words()).into()])
        });
        contrast.into_iter().chain(sections(found, false)).collect()
    });
    let models = own.models.into_iter().map(|model| (model.name, model.title)).collect();
    (models, [first, second.unwrap_or_default()].map(|nodes| Node::from(nodes).to_string()))
}

fn refusal(reason: &str) -> Node {
    classed("p", "empty", prose(&format!("No estimate: {reason}.")))
}

fn faults(estimate: &Estimate) -> Vec<Node> {
    let error = estimate.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    vec![refusal(error.map_or("there is no code", |error| &error.message))]
}

fn fold(is_open: bool, summary: Vec<Node>, content: impl IntoIterator<Item = Node>) -> Node {
    let open: (_, &dyn ToString) = ("open", &"");
    element(
        "details",
        is_open.then_some(open).as_slice(),
        [element("summary", &[], summary), classed("div", "stack", content)],
    )
}

fn sections(function: &FunctionCost, is_own: bool) -> Vec<Node> {
    let mut nodes: Vec<_> = function.refusal.iter().map(|reason| refusal(reason)).collect();
    if let Some(resources) = &function.resources {
        let limits = |waves| waves == resources.occupancy && waves < resources.most_waves;
        let bars: Vec<_> =
            resources.bounds.iter().map(|(name, waves)| (&**name, f64::from(*waves), limits(*waves))).collect();
        let scale = (resources.occupancy.into(), resources.most_waves.into());
        let caption = "The waves that each would allow on one SIMD. While one wave waits for memory, the others run.";
        let content = [element("p", &[], [format!("{resources}.").into()]), bar_chart("Waves", &bars, scale, caption)];
        nodes.push(fold(
            true,
            vec![format!("Occupancy {} of {}", resources.occupancy, resources.most_waves).into()],
            content,
        ));
    }
    // The loop that takes longest is most likely the one that matters.
    let mut stretches: Vec<_> = function.stretches.iter().collect();
    stretches.sort_by(|one, other| other.cycles.total_cmp(&one.cycles));
    for (index, &stretch) in stretches.iter().take(MAX_LOOPS).enumerate() {
        let name = stretch.label.as_ref().map_or(format!("`@{}`", function.name), |label| format!("Loop `{label}`"));
        let sitter = Sitter { function, stretch, is_own };
        let sentence = element("p", &[], prose(&(stretch.sentence(&function.model) + ".")));
        let drawings = [sitter.dependences(), sitter.timeline()].into_iter().chain(sitter.pressure());
        nodes.push(fold(
            index == 0,
            prose(&format!("{name}: {}", short(stretch))),
            [sentence, bounds(stretch)].into_iter().chain(drawings),
        ));
    }
    if let rest @ 1.. = stretches.len().saturating_sub(MAX_LOOPS) {
        nodes.push(classed(
            "p",
            "aside",
            prose(&format!("{rest} quicker loops are not drawn; `whyasm cost` lists all.")),
        ));
    }
    if !function.waits.is_empty() {
        let item = |wait: &whyasm_core::Wait| {
            let words = format!("`{}` {}.", function.instructions[wait.instruction].text, wait.sentence(function));
            element("li", &[], prose(&words))
        };
        let summary = vec![format!("Waits for memory: {}", function.waits.len()).into()];
        nodes.push(fold(false, summary, [classed("ul", "stack", function.waits.iter().take(MAX_WAITS).map(item))]));
    }
    nodes
}

fn bounds(stretch: &Stretch) -> Node {
    let row = |bound: &whyasm_core::Bound| {
        let cells = [
            element("th", &[("scope", &"row")], [bound.cycles.to_string().into()]),
            element("td", &[], prose(&bound.cause)),
        ];
        classed("tr", if bound.limit == stretch.limit { "limiting" } else { "" }, cells)
    };
    let caption = element("caption", &[], ["The cycles that each takes by itself".into()]);
    classed("table", "bounds", [caption, element("tbody", &[], stretch.bounds.iter().map(row))])
}
