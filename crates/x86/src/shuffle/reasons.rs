//! Says what a step of a shuffle gives, in the reader's lanes, and how its instruction's constant comes about.

use super::{Byte, Shuffle, moved_bytes};
use crate::lanes::{Movement, Pick};
use crate::table::{LOAD, Row, isa, row};
use whyasm_codegen::graph::{Graph, op};
use whyasm_codegen::pictures::MovedByte;
use whyasm_codegen::reasons::listed;
use whyasm_rules::NodeId;

/// So many steps are followed back, and so many lanes written out.
const MAX_STEPS: u32 = 6;
const MAX_NUMBERS: usize = 8;

/// Where each byte of a value was before the steps that only moved it. Nodes after `root` are the shuffle's own.
fn origins(graph: &Graph, id: NodeId, root: NodeId, steps: u32) -> Vec<Byte> {
    let (node, count) = (&graph[id], graph[id].ty.bytes());
    let before = |input: NodeId| origins(graph, input, root, steps - 1);
    let traced = || match (node.op, &node.operands[..]) {
        _ if graph.constant(id) == Some(0) => Some(vec![Byte::Zero; count as usize]),
        (op::BITCAST | op::VIEW | isa::MOVD | isa::MOVQ, &[inner]) => Some(origins(graph, inner, root, steps)),
        (op::ANYEXT, &[inner]) if !node.ty.is_vector() => Some(origins(graph, inner, root, steps)),
        _ if steps == 0 || id < root => None,
        (op::HALF, &[whole]) => Some(before(whole).into_iter().skip(node.payload as usize * count as usize).collect()),
        (op::AND, &[kept, mask]) => {
            let masked = |(byte, at): (Byte, u32)| match graph.constant_lane(mask, 8 * at / node.ty.bits.max(8))? {
                0 => Some(Byte::Zero),
                lane => (lane == -1).then_some(byte),
            };
            before(kept).into_iter().zip(0..count).map(masked).collect()
        }
        (op::OR, &[a, b]) => {
            let merged = |pair| if let (Byte::Zero, byte) | (byte, Byte::Zero) = pair { Some(byte) } else { None };
            before(a).into_iter().zip(before(b)).take(count as usize).map(merged).collect()
        }
        _ if op::is_instruction(node.op) && !row(node.op).has(LOAD) => {
            let moved = moved_bytes(graph, id)?;
            let inputs: Vec<_> = node.operands.iter().map(|&input| (input, before(input))).collect();
            let follow = |byte| match byte {
                MovedByte::Zero => Some(Byte::Zero),
                MovedByte::Of(source, at) => inputs.iter().find(|input| input.0 == source)?.1.get(at as usize).copied(),
                _ => None,
            };
            Some(moved.into_iter().map(|byte| follow(byte).unwrap_or(Byte::Any)).collect())
        }
        _ => None,
    };
    traced().unwrap_or_else(|| (0..count).map(|at| Byte::Of(id, at)).collect())
}

/// Without spaces, as a part's name ends at a comma that has one.
fn numbers(numbers: &[usize]) -> String {
    match *numbers {
        [first, _, .., last] if numbers.windows(2).all(|two| two[1] == two[0] + 1) => format!("{first} to {last}"),
        _ => {
            let shown: Vec<_> = numbers.iter().take(MAX_NUMBERS).map(usize::to_string).collect();
            shown.join(",") + if numbers.len() > MAX_NUMBERS { ",…" } else { "" }
        }
    }
}

impl Shuffle {
    /// "lanes 1,3 of %a in places 0,2"
    pub(super) fn in_words(&self, graph: &Graph) -> String {
        let inputs: Vec<_> = self.sources.iter().map(|&source| origins(graph, source, self.root, MAX_STEPS)).collect();
        let traced = self.with(|at| match self.bytes[at] {
            Pick::From(source, at) => inputs[usize::from(source)].get(usize::from(at)).copied().unwrap_or(Byte::Any),
            _ => self.byte(at),
        });
        let size_of = |source: NodeId| (graph[source].ty.bits as usize / 8).max(1);
        let size = traced.sources.iter().map(|&source| size_of(source)).fold(traced.grain(), usize::min);
        let lanes = traced.lanes(size).unwrap_or_default();
        let of_source = |(&source, number): (&NodeId, u8)| {
            let taken = |(to, pick): (usize, &Pick)| match *pick {
                Pick::From(other, from) if other == number => Some((to, usize::from(from))),
                _ => None,
            };
            let (places, mut from): (Vec<usize>, Vec<usize>) = lanes.iter().enumerate().filter_map(taken).unzip();
            let is_moved = places != from && !places.iter().copied().eq(0..places.len());
            from.dedup();
            if 2 * size == size_of(source)
                && from.iter().copied().eq((0..graph[source].ty.lanes() as usize).map(|lane| 2 * lane))
            {
                return format!("{source} narrowed");
            }
            let unit = match size {
                _ if size == size_of(source) => "lane".to_owned(),
                1 => "byte".to_owned(),
                _ => format!("{}-bit piece", 8 * size),
            };
            let plural = |numbers: &[usize]| if numbers.len() == 1 { "" } else { "s" };
            let what = match graph[source].ty.is_vector() || size != size_of(source) {
                true => format!("{unit}{} {} of {source}", plural(&from), numbers(&from)),
                false => source.to_string(),
            };
            match traced.sources.len() == 1 && (is_moved || places.len() > from.len()) {
                true => format!("{what} in place{} {}", plural(&places), numbers(&places)),
                false => what,
            }
        };
        let zeros = traced.has_zeros().then(|| "zeros".to_owned());
        listed(traced.sources.iter().zip(0..).map(of_source).chain(zeros), 3).replace(", ", " and ")
    }
}

/// Why one instruction, with this constant, does what is wanted. It may have zeros as its second
/// operand, or one value as both. A step names its lanes itself, which leaves less room.
pub(super) fn derivation(row: &Row, constant: i64, width: usize, [has_zeros, is_twice, is_step]: [bool; 3]) -> String {
    let (bits, count) = (8 * row.moved_bytes(), width / row.moved_bytes().max(1));
    let field = |at: usize| constant >> (2 * at) & 3;
    let picks = |first: i64, scope: &str| {
        let lanes = [0, 1, 2, 3].map(|at| (first + field(at)).to_string()).join(",");
        format!("{constant}, in 2-bit fields from the right, picks the {bits}-bit lanes {lanes}{scope}.")
    };
    let set: Vec<usize> = (0..count.min(8)).filter(|at| constant >> at & 1 == 1).collect();
    let within = if width > 16 { " in each half" } else { "" };
    let Some(movement) = row.movement else { return String::new() };
    match movement {
        Movement::UnpackLow | Movement::UnpackHigh => {
            let side = if movement == Movement::UnpackLow { "low" } else { "high" };
            match (has_zeros, bits) {
                _ if is_twice => {
                    format!("Interleaving a register with itself doubles each {side} {bits}-bit lane{within}.")
                }
                (_, 64) => format!("It sets the {side} 64 bits{within} of its two operands side by side."),
                (true, _) => format!("Interleaving the {side} {bits}-bit lanes{within} with zeros widens them."),
                _ => format!("It takes the {side} {bits}-bit lanes{within} from its two operands in turn."),
            }
        }
        Movement::Permute | Movement::PermuteTwo if bits == 64 => {
            format!(
                "{constant} is {constant:0count$b} in binary: from the right, each bit picks the low (0) or high 64 bits."
            )
        }
        Movement::PermuteTwo if is_step => {
            format!("{constant} holds {} in 2-bit fields.", [0, 1, 2, 3].map(|at| field(at).to_string()).join(","))
        }
        Movement::PermuteTwo if !is_twice => {
            let [a, b, c, d] = [0, 1, 2, 3].map(field);
            format!(
                "{constant}, in 2-bit fields, picks 32-bit lanes {a},{b} of one operand and {c},{d} of the other{within}."
            )
        }
        Movement::Permute | Movement::PermuteLow | Movement::PermuteTwo => picks(0, within),
        Movement::PermuteHigh => picks(4, within),
        Movement::PermuteAcross => picks(0, ""),
        Movement::PermuteHalves => {
            let half = |digit: i64| match digit & 11 {
                0 => "the first operand's low half",
                1 => "the first operand's high half",
                2 => "the second's low half",
                3 => "the second's high half",
                _ => "zeros",
            };
            format!(
                "{constant} is {constant:#04x}, whose digits pick {}, then {}, counting in Intel's order.",
                half(constant),
                half(constant >> 4)
            )
        }
        Movement::Blend => {
            let scope = if count > 8 { within } else { "" };
            format!(
                "The set bits of {constant} name the {bits}-bit lanes that come from the source further from the destination: {}{scope}.",
                numbers(&set)
            )
        }
        Movement::Insert => {
            let cleared = if constant & 15 == 0 { String::new() } else { format!(", and to clear {}", numbers(&set)) };
            format!(
                "{constant} says to take lane {} (bits 6 and 7) to lane {} (bits 4 and 5){cleared}.",
                field(3),
                field(2)
            )
        }
        Movement::Align => {
            format!("It lays its operands end to end, and skips {constant} bytes to reach the first wanted lane.")
        }
        Movement::BytesUp | Movement::BytesDown | Movement::BitsUp | Movement::BitsDown => {
            let unit = if matches!(movement, Movement::BitsUp | Movement::BitsDown) { "bits" } else { "bytes" };
            let way = if matches!(movement, Movement::BitsUp | Movement::BytesUp) { "up" } else { "down" };
            format!("The wanted lanes all move {way} by {constant} {unit}, so a shift does it.")
        }
        Movement::Broadcast => format!("A broadcast copies the lowest {bits} bits to every lane."),
        Movement::RepeatEven => format!("Repeating each even {bits}-bit lane puts the wanted ones in place."),
        Movement::RepeatOdd => format!("Repeating each odd {bits}-bit lane puts the wanted ones in place."),
        Movement::ReplaceLow => {
            format!("Only the lowest {bits} bits come from the other operand, and this move keeps the rest.")
        }
        Movement::LowAlone => "The low 64 bits stay, and this move clears the rest.".to_owned(),
        Movement::Extend => format!("It widens {bits}-bit lanes to {} bits with zeros.", 8 * row.lane_bytes),
        Movement::LookUp | Movement::LookUpTwo => String::new(),
    }
}

/// For an instruction that reads the numbers of its lanes from a constant vector.
pub(super) fn look_up(lanes: &[Pick], size: usize, per_source: usize) -> String {
    let number = |pick: &Pick| match *pick {
        Pick::From(source, lane) => (usize::from(source) * per_source + usize::from(lane) % per_source).to_string(),
        _ => if size == 1 { "128" } else { "0" }.to_owned(),
    };
    let shown: Vec<_> = lanes.iter().take(MAX_NUMBERS).map(number).collect();
    let (unit, more) = (if size == 1 { "byte" } else { "lane" }, if lanes.len() > MAX_NUMBERS { ",…" } else { "" });
    let clears = size == 1 && lanes.iter().take(MAX_NUMBERS).any(|pick| !matches!(pick, Pick::From(..)));
    let note = if clears { " (128 gives 0)" } else { "" };
    format!("A constant table names the {unit} that each place takes: {}{more}{note}.", shown.join(","))
}
