//! Finds where the machine left what the IR does not allow, and puts it in words.

use crate::reference::Expected;
use crate::{Class, Ending, Leaf, Ram, Subject, Trial, lanes_of, low_bits};
use whyasm_ir::Extension;
use whyasm_ir::interpreter::{BigUint, Memory, Scalar};

/// Longer values are cut short in a message.
const MAX_SHOWN_SCALARS: usize = 16;

pub struct Difference {
    pub what: String,
    /// The lane whose inputs tell most.
    pub lane: Option<usize>,
}

impl From<String> for Difference {
    fn from(what: String) -> Self {
        Self { what, lane: None }
    }
}

pub fn difference(
    subject: &Subject,
    trial: &Trial,
    expected: &Expected,
    ending: Ending,
    ram: &Ram,
) -> Option<Difference> {
    match (expected, ending) {
        (Expected::Trap, Ending::Trapped(_)) => None,
        (Expected::Trap, _) => Some("the IR traps, but the code goes on".to_owned().into()),
        (_, Ending::Trapped(how)) => Some(format!("{how}, but the IR does not trap").into()),
        (Expected::Return(allowed, memory), Ending::Returned { results, extended_bits, .. }) => lanes_of(trial.active)
            .find_map(|lane| {
                let what = in_result(subject, &allowed[lane], results.get(lane)?, extended_bits)?;
                Some(Difference { what, lane: Some(lane) })
            })
            .or_else(|| in_memory(memory, ram).map(Difference::from)),
    }
}

fn in_result(subject: &Subject, allowed: &[Scalar], actual: &[Option<BigUint>], extended_bits: u32) -> Option<String> {
    let is_single = allowed.len() == 1;
    let extension = subject.function.signature.result.extension.filter(|_| is_single);
    allowed.iter().zip(actual).enumerate().find_map(|(index, (allowed, actual))| {
        let (actual, width) = (actual.as_ref()?, allowed.width());
        let name = || if is_single { "the result".to_owned() } else { format!("element {index} of the result") };
        if !allowed.allows(actual) {
            let hedge = if allowed.exact().is_some() { "" } else { " or the like" };
            return Some(format!("{} is {:#x}, not {:#x}{hedge}", name(), low_bits(actual, width), allowed.example()));
        }
        let spare = extended_bits.checked_sub(width).filter(|_| allowed.exact().is_some())?;
        let is_negative = extension? == Extension::Sign && actual.bit(u64::from(width) - 1);
        let ones = low_bits(&(actual >> width), spare).count_ones();
        (ones != u64::from(is_negative) * u64::from(spare)).then(|| format!("{}, {actual:#x}, is not extended", name()))
    })
}

fn in_memory(expected: &Memory, ram: &Ram) -> Option<String> {
    let strays = ram.stored().into_iter().filter_map(|(address, actual)| {
        let (byte, _) = expected.peek(0, address)?;
        ((byte.value ^ actual) & !byte.unknown != 0).then_some(address)
    });
    let missed = expected.written().into_iter().filter_map(|(space, range)| {
        let actual: Vec<u8> = range.clone().map(|address| ram.load(address).unwrap_or(0)).collect();
        expected.first_difference(space, range.start, &actual).ok()?
    });
    let address = strays.take(1).chain(missed.take(1)).min()?;
    let show = |byte: &dyn Fn(u64) -> Option<u8>| {
        let bytes = (0..4).map_while(|index| byte(address.wrapping_add(index)));
        bytes.map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
    };
    let (actual, allowed) = (show(&|at| ram.load(at)), show(&|at| Some(expected.peek(0, at)?.0.value)));
    Some(format!("memory at {address:#x} holds {actual}, not {allowed}"))
}

fn show_scalar((leaf, bits): (Leaf, &BigUint)) -> String {
    if leaf.class == Class::Integer && bits.bits() < 8 { bits.to_string() } else { format!("{bits:#x}") }
}

/// The arguments of one lane, and which lanes ran.
pub fn describe_inputs(subject: &Subject, source: &str, trial: &Trial, lane: Option<usize>) -> String {
    let lane = lane.unwrap_or(trial.active.trailing_zeros() as usize);
    let arguments = subject.params.iter().zip(&trial.arguments[lane]).enumerate().map(|(param, (shape, value))| {
        let name = subject.param_name(param, source);
        let scalars: Vec<_> = shape.scalars().zip(value).take(MAX_SHOWN_SCALARS).map(show_scalar).collect();
        let more = if value.len() > scalars.len() { " ..." } else { "" };
        if let [scalar] = &scalars[..] {
            format!("%{name} = {scalar}")
        } else {
            format!("%{name} = <{}{more}>", scalars.join(" "))
        }
    });
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    let arguments = if arguments.is_empty() { "no arguments" } else { &arguments };
    match trial.arguments.len() {
        1 => format!("with {arguments}"),
        _ => format!("lane {lane} of {:#x} has {arguments}", trial.active),
    }
}
