//! Float operations on one lane, each giving the set of results that the IR allows.

use super::regrouping::{Grouping, Terms};
use super::scalar::{Note, ones};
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

/// Masks of `llvm.is.fpclass`.
const NANS: u16 = 0x3;
const INFINITIES: u16 = 0x204;
const ZEROS: u16 = 0x60;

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
    /// In the place of choices, the least and the greatest bits that it may have. They have one sign, and are no NaNs.
    bounds: Option<[u128; 2]>,
    grouping: Grouping,
}

impl Latitude {
    pub fn allows(&self, actual: &BigUint) -> bool {
        let is_nan = |bits| self.format.is_nan(bits);
        let matches = |actual| self.choices.iter().any(|&choice| choice == actual || is_nan(choice) && is_nan(actual));
        let is_within =
            |[least, greatest]: [u128; 2]| actual.to_u128().is_some_and(|bits| (least..=greatest).contains(&bits));
        (self.choices.is_empty() || actual.to_u128().is_some_and(matches)) && self.bounds.is_none_or(is_within)
    }

    fn plain(format: Format) -> Self {
        Self { format, choices: Vec::new(), factors: Vec::new(), bounds: None, grouping: Grouping::Fixed }
    }

    /// The classes that it may be of, as a mask of `llvm.is.fpclass`. Absent if only the known bits can tell.
    pub fn classes(&self, format: Format) -> Option<u16> {
        let class = |&bits: &u128| if format.is_nan(bits) { NANS } else { format.class(bits) };
        let between = self.bounds.map(|bounds| {
            let [a, b] = bounds.map(|bits| format.class(bits));
            2 * a.max(b) - a.min(b)
        });
        between.or(self.choices.iter().map(class).reduce(|a, b| a | b)).filter(|_| format == self.format)
    }

    fn attach(self, lane: Scalar) -> Scalar {
        let says_nothing = self.choices.is_empty()
            && self.factors.is_empty()
            && self.bounds.is_none()
            && self.grouping == Grouping::Fixed;
        if lane.poison || says_nothing { lane } else { Scalar { note: Some(Note::Float(Rc::new(self))), ..lane } }
    }
}

impl Scalar {
    /// A NaN whose sign and payload are open.
    pub fn any_nan(format: Format) -> Self {
        Environment::default().unit(format, Flags::default()).gather(Some(vec![format.nan(false)]), Vec::new())
    }
}

/// What a function's attributes and its target say about all of its float operations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Environment {
    implied: Flags,
    flushes_single: bool,
    flushes_others: bool,
    accuracy: Accuracy,
    /// The units of the last place that the instruction's `!fpmath` allows.
    error: u8,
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
            error: 0,
        }
    }

    pub fn allowing(self, error: Option<u8>) -> Self {
        Self { error: error.unwrap_or(0), ..self }
    }

    pub fn unit(self, format: Format, flags: Flags) -> Unit {
        Unit { format, flags: Flags(flags.0 | self.implied.0), environment: self }
    }
}

fn is_scaling(operation: Operation) -> bool {
    matches!(operation, Operation::Multiply | Operation::Divide | Operation::SquareRoot)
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
        let may_be = || match self.values(lane) {
            Some(all) => all.iter().any(|&bits| self.is_excluded(bits)),
            None => self.may_be_of(lane, NANS | INFINITIES),
        };
        lane.poison || excludes && may_be()
    }

    /// For a lane whose values cannot be listed.
    fn may_be_of(self, lane: &Scalar, classes: u16) -> bool {
        self.latitude(lane).and_then(|had| had.classes(self.format)).is_none_or(|found| found & classes != 0)
    }

    pub(super) fn allowed_error(self) -> u8 {
        self.environment.error
    }

    /// The lane that may be any float from the least of these to the greatest.
    pub(super) fn between(self, floats: &[u128]) -> Scalar {
        let (format, differing) = (self.format, floats.iter().fold(0, |all, bits| all | bits ^ floats[0]));
        let lane = Scalar::partly_known(format.width(), floats[0].into(), ones(u128::BITS - differing.leading_zeros()));
        let is_ordered = differing & format.sign_bit() == 0 && !floats.iter().any(|&bits| format.is_nan(bits));
        let bounds = floats.iter().min().zip(floats.iter().max()).filter(|_| is_ordered).map(|(&a, &b)| [a, b]);
        let lane = Latitude { bounds, ..Latitude::plain(format) }.attach(lane);
        lane.clone().poison_if(self.may_be_excluded(&lane))
    }

    fn grouping(self, lane: &Scalar) -> Grouping {
        self.latitude(lane).map_or(Grouping::Fixed, |latitude| latitude.grouping)
    }

    fn grouped(self, lane: Scalar, grouping: Grouping) -> Scalar {
        if self.grouping(&lane) == grouping {
            return lane;
        }
        let latitude = self.latitude(&lane).cloned().unwrap_or(Latitude::plain(self.format));
        Latitude { grouping, ..latitude }.attach(Scalar { note: None, ..lane })
    }

    /// The same unit, for what no regrouping can take apart.
    fn in_order(self) -> Self {
        Self { flags: Flags(self.flags.0 & !Flags::REASSOC.0), ..self }
    }

    /// Absent if regrouping the lane may round.
    fn terms(self, lane: &Scalar) -> Option<Terms> {
        match self.grouping(lane) {
            Grouping::Exact(terms) => Some(terms),
            Grouping::Open => None,
            Grouping::Fixed => {
                let of = |bits| Terms::of(self.format, bits);
                let pairs = self.latitude(lane).into_iter().flat_map(|latitude| &latitude.factors);
                let unrounded = pairs.map(|pair| of(pair[0])?.times(of(pair[1])?));
                self.values(lane)?.into_iter().map(of).chain(unrounded).reduce(|a, b| a?.or(b?))?
            }
        }
    }

    /// Widens the result of a `reassoc` operation to what regrouping it with those behind its operands may give.
    fn regrouped(self, operation: Operation, operands: &[Scalar], result: Scalar) -> Scalar {
        if !self.flags.has(Flags::REASSOC) || matches!(operation, Operation::ToIntegral(_)) {
            return result;
        }
        let of = |index: usize| self.terms(&operands[index]);
        let is_fixed = |lane: &Scalar| self.grouping(lane) == Grouping::Fixed;
        let terms = || match operation {
            Operation::Add | Operation::Subtract => of(0)?.plus(of(1)?),
            Operation::Multiply => of(0)?.times(of(1)?),
            Operation::FusedMultiplyAdd => of(0)?.times(of(1)?)?.plus(of(2)?),
            _ => None,
        };
        let exact = terms().filter(|terms| terms.fit(self.format) && self.allowed_error() == 0).map(Grouping::Exact);
        // Products, quotients and roots lose little in any order, unless a sum under them cancels.
        let is_steady = |lane: &Scalar| match self.grouping(lane) {
            Grouping::Exact(terms) => lane
                .exact()
                .and_then(|bits| Terms::of(self.format, bits.to_u128()?))
                .is_some_and(|total| terms.is_steady(total, self.format)),
            grouping => grouping == Grouping::Fixed || self.bounds(lane).is_some(),
        };
        match exact {
            _ if operands.iter().all(is_fixed) => self.grouped(result, exact.unwrap_or(Grouping::Open)),
            // Nothing rounds, but `a * (b - b)` and `a * b - a * b` can be different zeros.
            Some(exact) => self.grouped(Self { flags: Flags(self.flags.0 | Flags::NSZ.0), ..self }.pass(result), exact),
            None if is_scaling(operation) && operands.iter().all(is_steady) => {
                self.grouped(self.estimate(operation, operands), Grouping::Open)
            }
            // The IR puts no bound on the error of regrouping.
            None => self.gather(None, Vec::new()),
        }
    }

    fn is_estimated(self, operation: Operation) -> bool {
        self.flags.has(Flags::AFN)
            && matches!(operation, Operation::Divide | Operation::Remainder | Operation::SquareRoot)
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

    /// Likewise with only the ends of a range, for an operation whose extremes lie there.
    pub(super) fn corners(self, operands: &[Scalar]) -> Option<Vec<Vec<u128>>> {
        let ends = |lane: &Scalar| match self.bounds(lane) {
            Some(bounds) => self.gather(Some(bounds.into()), Vec::new()),
            None => lane.clone(),
        };
        self.combinations(&operands.iter().map(ends).collect::<Vec<_>>())
    }

    fn bounds(self, lane: &Scalar) -> Option<[u128; 2]> {
        self.latitude(lane)?.bounds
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
        let grouping = if self.flags.has(Flags::REASSOC) { Grouping::Open } else { Grouping::Fixed };
        Latitude { format, choices, factors, bounds: None, grouping }.attach(lane)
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
        // In algebra a quotient equals the steps that refine a reciprocal, and LLVM uses those for Hexagon.
        if operation == Operation::Divide && self.flags.has(Flags::REASSOC) && !self.is_estimated(operation) {
            return Self { flags: Flags(self.flags.0 | Flags::AFN.0), ..self }.arithmetic(operation, operands);
        }
        let result = self.in_order().rounded(operation, operands);
        self.checked(operands, self.regrouped(operation, operands, result))
    }

    fn rounded(self, operation: Operation, operands: &[Scalar]) -> Scalar {
        if self.is_estimated(operation)
            || is_scaling(operation) && operands.iter().any(|lane| self.bounds(lane).is_some())
        {
            return self.estimate(operation, operands);
        }
        let separate = self.results(operands, self.format, |row| self.roundings(operation, row));
        let results = separate.zip(self.fused(operation, operands));
        let is_contractible = operation == Operation::Multiply && self.flags.has(Flags::CONTRACT);
        let factors = is_contractible.then(|| self.combinations(operands)).flatten().unwrap_or_default();
        self.gather(results.map(|(separate, fused)| [separate, fused].concat()), factors)
    }

    /// The floats that `!fpmath` allows for a correctly rounded one. Below a power of two they lie twice as close.
    fn within_error(self, nearest: u128) -> Vec<u128> {
        let (format, error) = (self.format, self.allowed_error().min(MAX_CHOICES as u8));
        let near = format.neighbours(nearest, error);
        let crosses = near.iter().any(|bits| (bits ^ nearest) & format.infinity() != 0);
        if crosses { format.neighbours(nearest, 2 * error) } else { near }
    }

    fn roundings(self, operation: Operation, row: &[u128]) -> Vec<u128> {
        let (format, accuracy) = (self.format, self.environment.accuracy);
        let nearest = format.compute(operation, row);
        let mut results = match operation {
            Operation::Divide => format.neighbours(nearest, accuracy.division_ulps),
            Operation::SquareRoot => format.neighbours(nearest, accuracy.square_root_ulps),
            _ => vec![nearest],
        };
        if self.allowed_error() > 0 {
            results.extend(self.within_error(nearest));
        }
        if operation == Operation::Divide && self.flags.has(Flags::ARCP) {
            let reciprocal = format.compute(Operation::Divide, &[format.round_integer(&1.into()), row[1]]);
            let reciprocals = [format.neighbours(reciprocal, accuracy.division_ulps), self.within_error(reciprocal)];
            let reciprocals = self.with_zeros(reciprocals.concat());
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
        let unit = Self { flags: Flags(self.flags.0 | Flags::CONTRACT.0), ..self }.in_order();
        let product = unit.arithmetic(Operation::Multiply, &operands[..2]);
        let sum = unit.arithmetic(Operation::Add, &[product, operands[2].clone()]);
        self.checked(operands, self.regrouped(Operation::FusedMultiplyAdd, operands, sum))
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
        self.checked(operands, self.in_order().gather(results, Vec::new()))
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
                let factors = self.latitude(&lane).map_or(Vec::new(), |had| had.factors.clone());
                self.grouped(self.gather(Some(values), factors), self.grouping(&lane))
            }
            None if !self.may_be_of(&lane, ZEROS) => lane,
            None => Scalar::partly_known(lane.width, lane.bits.clone(), lane.sign_bit() | &lane.unknown),
        }
    }

    /// Like `copy_sign`, this keeps every other bit, even of a NaN.
    pub fn negate(self, lane: &Scalar) -> Scalar {
        let sign = self.format.sign_bit();
        let negated = integer::xor(lane, &Scalar::new(lane.width, sign)).poison_if(lane.poison);
        let Some(mut latitude) = self.latitude(lane).cloned() else { return self.pass(negated) };
        let first_factors = latitude.factors.iter_mut().map(|pair| &mut pair[0]);
        latitude
            .choices
            .iter_mut()
            .chain(first_factors)
            .chain(latitude.bounds.iter_mut().flatten())
            .for_each(|bits| *bits ^= sign);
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
        let latitude = Latitude { choices, grouping: self.grouping(magnitude), ..Latitude::plain(self.format) };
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
        let unit = Self { format: to, ..self };
        let results = self.results(operands, to, |row| unit.within_error(convert(&row[0])));
        let grouping = match self.grouping(&operands[0]) {
            _ if to.width() <= self.format.width() && !self.flags.has(Flags::REASSOC) => Grouping::Fixed,
            Grouping::Exact(terms) if !terms.fit(to) => Grouping::Open,
            grouping => grouping,
        };
        self.checked(operands, unit.grouped(unit.gather(results, factors.collect()), grouping))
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
