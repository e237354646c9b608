//! Float operations on one lane, each giving the set of results that the IR allows.

use super::scalar::Note;
use super::{Scalar, integer};
use crate::ieee::{Format, Operation};
use crate::{Flags, FloatPredicate, Function};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use std::cmp::Ordering;
use std::rc::Rc;

/// Past these, a result counts as any value.
const MAX_CHOICES: usize = 32;
const MAX_COMBINATIONS: usize = 128;

/// Function attributes that put a flag on every float operation.
const IMPLIED_FLAGS: [(&str, Flags); 3] =
    [("no-nans-fp-math", Flags::NNAN), ("no-infs-fp-math", Flags::NINF), ("no-signed-zeros-fp-math", Flags::NSZ)];

/// How many floats away from the correctly rounded result a target is documented to land.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    pub division_ulps: u8,
    pub square_root_ulps: u8,
}

/// The freedom in a float that known bits cannot express.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Latitude {
    format: Format,
    /// The values that it may have, where a NaN stands for every NaN. Empty if the known bits say it all.
    choices: Vec<u128>,
    /// If it is a `contract` product, the pairs of factors that a later sum may use unrounded.
    factors: Vec<Vec<u128>>,
    /// Whether it comes from a `reassoc` operation.
    regroupable: bool,
}

impl Latitude {
    pub fn allows(&self, actual: &BigUint) -> bool {
        let is_nan = |bits| self.format.is_nan(bits);
        let matches = |actual| self.choices.iter().any(|&choice| choice == actual || is_nan(choice) && is_nan(actual));
        self.choices.is_empty() || actual.to_u128().is_some_and(matches)
    }

    fn attach(self, lane: Scalar) -> Scalar {
        let says_nothing = self.choices.is_empty() && self.factors.is_empty() && !self.regroupable;
        if lane.poison || says_nothing { lane } else { Scalar { note: Some(Note::Float(Rc::new(self))), ..lane } }
    }
}

/// What a function's attributes and its target say about all of its float operations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Environment {
    implied: Flags,
    flushes_single: bool,
    flushes_others: bool,
    accuracy: Accuracy,
}

impl Environment {
    pub fn of(function: &Function, accuracy: Accuracy) -> Self {
        let flushes = |name| function.attribute(name).map(|modes| modes.split(',').any(|mode| mode != "ieee"));
        let implied = IMPLIED_FLAGS.iter().filter(|(name, _)| function.attribute(name) == Some("true"));
        let flushes_others = flushes("denormal-fp-math").unwrap_or(false);
        Self {
            implied: Flags(implied.fold(0, |all, (_, flag)| all | flag.0)),
            flushes_single: flushes("denormal-fp-math-f32").unwrap_or(flushes_others),
            flushes_others,
            accuracy,
        }
    }

    pub fn unit(self, format: Format, flags: Flags) -> Unit {
        Unit { format, flags: Flags(flags.0 | self.implied.0), environment: self }
    }
}

/// Computes in one format, under the flags of one instruction.
#[derive(Clone, Copy)]
pub struct Unit {
    pub(super) format: Format,
    pub(super) flags: Flags,
    environment: Environment,
}

impl Unit {
    fn latitude(self, lane: &Scalar) -> Option<&Latitude> {
        lane.latitude().filter(|latitude| latitude.format == self.format)
    }

    pub(super) fn values(self, lane: &Scalar) -> Option<Vec<u128>> {
        match self.latitude(lane) {
            Some(latitude) if !latitude.choices.is_empty() => Some(latitude.choices.clone()),
            _ => lane.enumerate()?.iter().map(BigUint::to_u128).collect(),
        }
    }

    fn is_zero(self, bits: u128) -> bool {
        bits & !self.format.sign_bit() == 0
    }

    fn is_excluded(self, bits: u128) -> bool {
        self.flags.has(Flags::NNAN) && self.format.is_nan(bits)
            || self.flags.has(Flags::NINF) && bits & !self.format.sign_bit() == self.format.infinity()
    }

    /// Whether `nnan` or `ninf` may be broken, or the lane is poison already.
    fn may_be_excluded(self, lane: &Scalar) -> bool {
        let excludes = self.flags.has(Flags::NNAN) || self.flags.has(Flags::NINF);
        lane.poison || excludes && self.values(lane).is_none_or(|all| all.iter().any(|&bits| self.is_excluded(bits)))
    }

    /// Adds the zeros that flushing and `nsz` may put in a value's place.
    fn with_zeros(self, mut values: Vec<u128>) -> Vec<u128> {
        let Environment { flushes_single, flushes_others, .. } = self.environment;
        let flushes = if self.format == Format::Single { flushes_single } else { flushes_others };
        if flushes {
            let denormals = values.clone().into_iter().filter(|&bits| self.format.is_denormal(bits));
            values.extend(denormals.flat_map(|bits| [0, bits & self.format.sign_bit()]));
        }
        if self.flags.has(Flags::NSZ) && values.iter().any(|&bits| self.is_zero(bits)) {
            values.extend([0, self.format.sign_bit()]);
        }
        values.sort_unstable();
        values.dedup();
        values
    }

    /// Continues each row with each value of each operand, unless that makes too many.
    fn combine(self, mut rows: Vec<Vec<u128>>, operands: &[Scalar]) -> Option<Vec<Vec<u128>>> {
        for operand in operands {
            let values = self.with_zeros(self.values(operand)?);
            if rows.len() * values.len() > MAX_COMBINATIONS {
                return None;
            }
            rows = rows.iter().flat_map(|row| values.iter().map(|&value| [row, &[value][..]].concat())).collect();
        }
        Some(rows)
    }

    pub(super) fn combinations(self, operands: &[Scalar]) -> Option<Vec<Vec<u128>>> {
        self.combine(vec![Vec::new()], operands)
    }

    /// The lane that may be any of `results`, or anything at all if they could not be listed.
    pub(super) fn gather(self, results: Option<Vec<u128>>, factors: Vec<Vec<u128>>) -> Scalar {
        let (format, width) = (self.format, self.format.width());
        let results = results.map(|results| self.with_zeros(results));
        let Some(mut choices) = results.filter(|choices| (1..=MAX_CHOICES).contains(&choices.len())) else {
            return Scalar::any(width).poison_if(self.may_be_excluded(&Scalar::any(width)));
        };
        let (first, excluded) = (choices[0], choices.iter().any(|&bits| self.is_excluded(bits)));
        let open_bits = |bits| bits ^ first | if format.is_nan(bits) { !format.infinity() } else { 0 };
        let unknown = choices.iter().fold(0, |unknown, &bits| unknown | open_bits(bits));
        if unknown == 0 {
            choices.clear();
        }
        let lane = Scalar::partly_known(width, first.into(), unknown.into()).poison_if(excluded);
        Latitude { format, choices, factors, regroupable: self.flags.has(Flags::REASSOC) }.attach(lane)
    }

    /// Applies `compute`, whose results are in the format `to`, to each combination of the operands' values.
    pub(super) fn results(
        self,
        operands: &[Scalar],
        to: Format,
        compute: impl Fn(&[u128]) -> Vec<u128>,
    ) -> Option<Vec<u128>> {
        let mut results = Vec::new();
        for row in self.combinations(operands)? {
            // An operation that is folded away leaves a signalling NaN as it was.
            let signalling = row.iter().any(|&bits| self.format.is_signalling(bits));
            for bits in compute(&row) {
                results.extend(if to.is_nan(bits) { [to.nan(false), to.nan(signalling)] } else { [bits; 2] });
            }
        }
        Some(results)
    }

    pub(super) fn checked(self, operands: &[Scalar], result: Scalar) -> Scalar {
        result.poison_if(operands.iter().any(|lane| self.may_be_excluded(lane)))
    }

    pub fn arithmetic(self, operation: Operation, operands: &[Scalar]) -> Scalar {
        if operation == Operation::FusedMultiplyAdd && self.flags.has(Flags::REASSOC) {
            return self.multiply_add(operands);
        }
        // The IR puts no bound on the error of an approximation, or of regrouping two operations.
        let regroupable = |lane| self.latitude(lane).is_some_and(|latitude| latitude.regroupable);
        let unbounded = self.flags.has(Flags::REASSOC) && operands.iter().any(regroupable)
            || self.flags.has(Flags::AFN)
                && matches!(operation, Operation::Divide | Operation::Remainder | Operation::SquareRoot);
        let separate = self.results(operands, self.format, |row| self.roundings(operation, row));
        let results = separate.zip(self.fused(operation, operands)).filter(|_| !unbounded);
        let is_contractible = operation == Operation::Multiply && self.flags.has(Flags::CONTRACT);
        let factors = is_contractible.then(|| self.combinations(operands)).flatten().unwrap_or_default();
        self.checked(operands, self.gather(results.map(|(separate, fused)| [separate, fused].concat()), factors))
    }

    fn roundings(self, operation: Operation, row: &[u128]) -> Vec<u128> {
        let (format, accuracy) = (self.format, self.environment.accuracy);
        let nearest = format.compute(operation, row);
        let mut results = match operation {
            Operation::Divide => format.neighbours(nearest, accuracy.division_ulps),
            Operation::SquareRoot => format.neighbours(nearest, accuracy.square_root_ulps),
            _ => vec![nearest],
        };
        if operation == Operation::Divide && self.flags.has(Flags::ARCP) {
            let reciprocal = format.compute(Operation::Divide, &[format.round_integer(&1.into()), row[1]]);
            let reciprocals = self.with_zeros(format.neighbours(reciprocal, accuracy.division_ulps));
            results.extend(reciprocals.into_iter().map(|bits| format.compute(Operation::Multiply, &[row[0], bits])));
        }
        results
    }

    /// What a `contract` sum or difference gives when it takes in a product unrounded.
    fn fused(self, operation: Operation, operands: &[Scalar]) -> Option<Vec<u128>> {
        let mut results = Vec::new();
        if !self.flags.has(Flags::CONTRACT) || !matches!(operation, Operation::Add | Operation::Subtract) {
            return Some(results);
        }
        let signs = [0, if operation == Operation::Subtract { self.format.sign_bit() } else { 0 }];
        for (product, addend) in [(0, 1), (1, 0)] {
            let Some(latitude) = self.latitude(&operands[product]) else { continue };
            for row in self.combine(latitude.factors.clone(), &operands[addend..=addend])? {
                let signed = [row[0] ^ signs[product], row[1], row[2] ^ signs[addend]];
                results.push(self.format.compute(Operation::FusedMultiplyAdd, &signed));
            }
        }
        Some(results)
    }

    /// `fmuladd`, which may round once or twice.
    pub fn multiply_add(self, operands: &[Scalar]) -> Scalar {
        let unit = Self { flags: Flags(self.flags.0 | Flags::CONTRACT.0), ..self };
        let mut product = unit.arithmetic(Operation::Multiply, &operands[..2]);
        if let Some(Note::Float(latitude)) = &mut product.note {
            Rc::make_mut(latitude).regroupable = false;
        }
        unit.arithmetic(Operation::Add, &[product, operands[2].clone()])
    }

    /// `minnum` and `maxnum`, or, where a NaN wins and the zeros are ordered, `minimum` and `maximum`.
    pub fn extreme(self, wanted: Ordering, nan_wins: bool, operands: &[Scalar]) -> Scalar {
        let format = self.format;
        let results = self.results(operands, format, |row| {
            match format.widen(row[0]).partial_cmp(&format.widen(row[1])) {
                None => {
                    let nan_must_win = nan_wins || row.iter().all(|&bits| format.is_nan(bits));
                    let may_win = |bits| format.is_nan(bits) == nan_must_win || format.is_signalling(bits);
                    row.iter().copied().filter(|&bits| may_win(bits)).collect()
                }
                Some(Ordering::Equal) if !nan_wins => row.to_vec(),
                // Equal values differ at most in the sign of zero, and the negative one has the greater bits.
                Some(Ordering::Equal) => vec![row[usize::from(row[1].cmp(&row[0]) != wanted)]],
                Some(ordering) => vec![row[usize::from(ordering != wanted)]],
            }
        });
        self.checked(operands, self.gather(results, Vec::new()))
    }

    /// Applies the flags to a value that is only handed on, as by `select` and `phi`.
    pub fn pass(self, lane: Scalar) -> Scalar {
        let excluded = self.may_be_excluded(&lane);
        if !self.flags.has(Flags::NSZ) || excluded {
            return lane.poison_if(excluded);
        }
        match self.values(&lane) {
            Some(values) if !values.iter().any(|&bits| self.is_zero(bits)) => lane,
            Some(values) => {
                self.gather(Some(values), self.latitude(&lane).map_or(Vec::new(), |had| had.factors.clone()))
            }
            None => Scalar::partly_known(lane.width, lane.bits.clone(), lane.sign_bit() | &lane.unknown),
        }
    }

    /// Like `copy_sign`, this keeps every other bit, even of a NaN.
    pub fn negate(self, lane: &Scalar) -> Scalar {
        let sign = self.format.sign_bit();
        let negated = integer::xor(lane, &Scalar::new(lane.width, sign)).poison_if(lane.poison);
        let Some(mut latitude) = self.latitude(lane).cloned() else { return self.pass(negated) };
        let first_factors = latitude.factors.iter_mut().map(|pair| &mut pair[0]);
        latitude.choices.iter_mut().chain(first_factors).for_each(|bits| *bits ^= sign);
        self.pass(latitude.attach(negated))
    }

    pub fn copy_sign(self, magnitude: &Scalar, source: &Scalar) -> Scalar {
        let (width, sign_bit) = (magnitude.width, self.format.sign_bit());
        let sign = integer::and(&self.pass(source.clone()), &Scalar::new(width, sign_bit));
        let lane = integer::or(&integer::and(magnitude, &Scalar::new(width, !sign_bit)), &sign);
        let signs = self.values(&sign).unwrap_or_default();
        let had = self.latitude(magnitude);
        let magnitudes = had.iter().flat_map(|latitude| &latitude.choices).map(|bits| bits & !sign_bit);
        let mut choices: Vec<_> = magnitudes.flat_map(|bits| signs.iter().map(move |sign| bits | sign)).collect();
        choices.sort_unstable();
        choices.dedup();
        let regroupable = had.is_some_and(|latitude| latitude.regroupable);
        let latitude = Latitude { format: self.format, choices, factors: Vec::new(), regroupable };
        self.pass(latitude.attach(lane.poison_if(magnitude.poison || self.may_be_excluded(source))))
    }

    pub fn absolute(self, lane: &Scalar) -> Scalar {
        // Not zero, whose sign `nsz` would leave open.
        let positive = Scalar::new(lane.width, 1u8);
        self.copy_sign(lane, &positive)
    }

    pub fn compare(self, predicate: FloatPredicate, operands: &[Scalar]) -> Scalar {
        let holds = |row: &Vec<u128>| {
            let outcome = match self.format.widen(row[0]).partial_cmp(&self.format.widen(row[1])) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            Scalar::truth(predicate as u8 & outcome != 0)
        };
        let answer = self.combinations(operands).and_then(|rows| rows.iter().map(holds).reduce(Scalar::or_else));
        self.checked(operands, answer.unwrap_or(Scalar::any(1)))
    }

    pub fn convert(self, operands: &[Scalar], to: Format) -> Scalar {
        let convert = |&bits: &u128| self.format.convert(bits, to);
        // A product may still be fused after it has been extended.
        let extended = self.latitude(&operands[0]).filter(|_| to.width() > self.format.width());
        let factors = extended.iter().flat_map(|had| &had.factors).map(|pair| pair.iter().map(convert).collect());
        let results = self.results(operands, to, |row| row.iter().map(convert).collect());
        self.checked(operands, Self { format: to, ..self }.gather(results, factors.collect()))
    }

    pub fn convert_to_integer(self, lane: &Scalar, width: u32, signed: bool) -> Scalar {
        let convert = |bits| match self.format.whole_part(bits) {
            Some(whole) if Scalar::fits(width, &whole, signed) => Scalar::wrapping(width, &whole),
            _ => Scalar::poison(width),
        };
        let converted = self.values(lane).and_then(|values| values.into_iter().map(convert).reduce(Scalar::or_else));
        converted.unwrap_or(Scalar::poison(width))
    }

    pub fn convert_from_integer(self, lane: &Scalar, signed: bool) -> Scalar {
        let convert = |bits| self.format.round_integer(&Scalar::new(lane.width, bits).number(signed));
        let results = lane.enumerate().map(|values| values.into_iter().map(convert).collect());
        self.gather(results, Vec::new()).poison_if(lane.poison)
    }
}
