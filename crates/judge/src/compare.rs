//! Finds where the machine left what the IR does not allow, and puts it in words.

use crate::arrays::Places;
use crate::reference::{Expected, Finish};
use crate::{Ending, Leaf, Ram, Subject, Trial, lanes_of, low_bits};
use rustc_hash::FxHashSet;
use whyasm_ir::Extension;
use whyasm_ir::interpreter::{BigUint, Byte, Memory, Scalar};

pub struct Difference {
    pub what: String,
    pub sign: Sign,
}

/// How a difference shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// With the lane.
    Result(usize),
    /// With the address.
    Memory(u64),
    /// In an argument of a call, with the lane.
    Argument(usize),
    /// In what the last instruction did.
    Conduct,
}

impl From<String> for Difference {
    fn from(what: String) -> Self {
        Self { what, sign: Sign::Conduct }
    }
}

impl Difference {
    /// The lane whose inputs tell most.
    pub fn lane(&self, trial: &Trial) -> usize {
        match self.sign {
            Sign::Result(lane) | Sign::Argument(lane) => lane,
            _ => trial.first_lane(),
        }
    }
}

impl Places<'_> {
    pub fn difference(
        &self,
        subject: &Subject,
        trial: &Trial,
        expected: &Expected,
        ending: &Ending,
        ram: &Ram,
    ) -> Option<Difference> {
        let conduct = |what: &str| Some(what.to_owned().into());
        match (&expected.finish, ending) {
            (Finish::Trap, Ending::Trapped(_)) | (Finish::InCall, Ending::InCall) => None,
            (Finish::Trap, _) => conduct("the IR traps, but the code goes on"),
            (_, Ending::Trapped(how)) => conduct(&format!("{how}, but the IR does not trap")),
            (Finish::Return(allowed), Ending::Returned { results, extended_bits, .. }) => lanes_of(trial.active)
                .find_map(|lane| {
                    let what = self.in_result(subject, &allowed[lane], results.get(lane)?, *extended_bits)?;
                    Some(Difference { what, sign: Sign::Result(lane) })
                })
                .or_else(|| self.in_memory(&expected.memory, ram, &|_| true)),
            _ => conduct("only one of the IR and the code returns"),
        }
    }

    fn in_result(
        &self,
        subject: &Subject,
        allowed: &[Scalar],
        actual: &[Option<BigUint>],
        bits: u32,
    ) -> Option<String> {
        let is_single = allowed.len() == 1;
        let extension = subject.function.signature.result.extension.filter(|_| is_single).map(|kind| (kind, bits));
        subject.result.scalars().zip(allowed.iter().zip(actual)).enumerate().find_map(|(index, (leaf, scalars))| {
            let fault = self.in_scalar(leaf, scalars.0, scalars.1.as_ref()?, extension)?;
            Some(if is_single {
                format!("the result {fault}")
            } else {
                format!("element {index} of the result {fault}")
            })
        })
    }

    /// The words that follow the scalar's name. `extension` comes with the width that it reaches.
    pub fn in_scalar(
        &self,
        leaf: Leaf,
        allowed: &Scalar,
        actual: &BigUint,
        extension: Option<(Extension, u32)>,
    ) -> Option<String> {
        let width = allowed.width();
        if !allowed.allows(actual) {
            let hedge = if allowed.exact().is_some() { "" } else { " or the like" };
            let [actual, allowed] = [&low_bits(actual, width), allowed.example()].map(|bits| self.scalar(leaf, bits));
            return Some(format!("is {actual}, not {allowed}{hedge}"));
        }
        let (extension, bits) = extension.filter(|_| allowed.exact().is_some())?;
        let spare = bits.checked_sub(width)?;
        let is_negative = extension == Extension::Sign && actual.bit(u64::from(width) - 1);
        let ones = low_bits(&(actual >> width), spare).count_ones();
        (ones != u64::from(is_negative) * u64::from(spare))
            .then(|| format!("is not extended to {bits} bits: it is {:#x}", low_bits(actual, bits)))
    }

    /// `expected` has only the objects that the IR has written.
    pub fn in_memory(&self, expected: &Memory, ram: &Ram, counts: &dyn Fn(u64) -> bool) -> Option<Difference> {
        let strays = wrongly_stored(expected, ram).filter(|&address| counts(address));
        let missed =
            expected.written().into_iter().filter(|(_, range)| counts(range.start)).find_map(|(space, range)| {
                let actual: Vec<u8> = range.clone().map(|address| ram.load(address).unwrap_or(0)).collect();
                expected.first_difference(space, range.start, &actual).ok()?
            });
        strays.chain(missed).min().map(|address| self.at_address(address, expected, ram))
    }

    /// What code that has not finished has done wrong already: no compiler may borrow memory that the IR leaves alone.
    pub fn trespass(&self, expected: &Expected, ram: &Ram) -> Option<Difference> {
        (matches!(expected.finish, Finish::Return(_)) && expected.events.iter().all(Vec::is_empty)).then_some(())?;
        let written: FxHashSet<u64> = expected.addresses_written().collect();
        let address = wrongly_stored(&expected.memory, ram).filter(|address| !written.contains(address)).min()?;
        let Difference { what, sign } = self.at_address(address, &expected.memory, ram);
        Some(Difference { what: format!("{what}, where the IR writes nothing"), sign })
    }

    fn at_address(&self, address: u64, expected: &Memory, ram: &Ram) -> Difference {
        let sides: [&dyn Fn(u64) -> Option<u8>; 2] =
            [&|at| ram.load(at), &|at| Some(allowed_byte(expected, ram, at)?.value)];
        let in_array = self.array_at(address).and_then(|array| {
            let index = array.index_of(address);
            let [actual, allowed] = sides.map(|side| Some(self.scalar(array.leaf, &array.element(index, side)?)));
            Some((format!("{}[{index}]", array.name), [actual?, allowed?]))
        });
        let bytes = |side: &dyn Fn(u64) -> Option<u8>| show_bytes((0..).map_while(|at| side(address.wrapping_add(at))));
        let (place, [actual, allowed]) = in_array.unwrap_or_else(|| (self.pointer(address), sides.map(bytes)));
        let what = format!("memory at {place} holds {actual}, not {allowed}");
        Difference { what, sign: Sign::Memory(address) }
    }
}

fn allowed_byte(expected: &Memory, ram: &Ram, address: u64) -> Option<Byte> {
    Some(expected.peek(0, address).or_else(|| ram.initial.peek(0, address))?.0)
}

/// The addresses at which the code has stored what the IR does not leave there.
fn wrongly_stored(expected: &Memory, ram: &Ram) -> impl Iterator<Item = u64> {
    ram.stored().filter_map(move |(address, actual)| {
        let byte = allowed_byte(expected, ram, address)?;
        ((byte.value ^ actual) & !byte.unknown != 0).then_some(address)
    })
}

/// The first few.
pub fn show_bytes(bytes: impl Iterator<Item = u8>) -> String {
    bytes.take(4).map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}
