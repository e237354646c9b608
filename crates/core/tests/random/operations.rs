//! Random computations whose results are always defined.

use crate::program::{Program, Values};

pub const TYPES: [&str; 18] = [
    "i32",
    "i32",
    "i32",
    "i64",
    "i64",
    "i1",
    "i8",
    "i16",
    "i24",
    "i128",
    "<2 x i16>",
    "<3 x i32>",
    "<4 x i8>",
    "<3 x i16>",
    "float",
    "double",
    "half",
    "<2 x half>",
];
const NUMBERS: [i64; 14] = [0, 1, -1, 2, 3, 7, 16, 31, 64, 65, 255, 0x7fff, -0x8000_0000, 0x3_0000_0000];
const FLOATS: [&str; 7] = ["0.0", "1.0", "-2.0", "0.5", "3.0", "-0.0", "1000.0"];
const ORDERS: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_ORDERS: [&str; 8] = ["oeq", "olt", "oge", "one", "ugt", "ule", "une", "uno"];

/// The lanes of a vector, or 0, and the type of one.
fn shape(ty: &str) -> (u64, &str) {
    let vector = ty.strip_prefix('<').and_then(|rest| rest.trim_end_matches('>').split_once(" x "));
    vector.map_or((0, ty), |(lanes, lane)| (lanes.parse().unwrap(), lane))
}

/// Absent for floats.
fn bits(ty: &str) -> Option<u32> {
    shape(ty).1.strip_prefix('i').map(|bits| bits.parse().unwrap())
}

fn suffix(ty: &str) -> String {
    let (lanes, lane) = shape(ty);
    let lane = [("half", "f16"), ("float", "f32"), ("double", "f64")]
        .iter()
        .find(|name| name.0 == lane)
        .map_or(lane, |name| name.1);
    if lanes == 0 { lane.to_owned() } else { format!("v{lanes}{lane}") }
}

fn with_lane(ty: &str, lane: &str) -> String {
    if shape(ty).0 == 0 { lane.to_owned() } else { format!("<{} x {lane}>", shape(ty).0) }
}

fn splat(ty: &str, value: impl std::fmt::Display) -> String {
    if shape(ty).0 == 0 { value.to_string() } else { format!("splat ({} {value})", shape(ty).1) }
}

impl Program {
    pub fn constant(&mut self, ty: &str) -> String {
        let Some(bits) = bits(ty) else { return splat(ty, self.pick(&FLOATS)) };
        let number = if self.random.one_in(4) { self.random.bits() as i64 } else { self.pick(&NUMBERS) };
        let spare = 64 - bits.min(64);
        splat(ty, number << spare >> spare)
    }

    /// A variable, now and then a constant, as a value of this type.
    pub fn operand(&mut self, values: &Values, ty: &str) -> String {
        let alike: Vec<_> = values.iter().filter(|value| value.0 == ty).collect();
        match self.random.below(8) {
            0 => self.constant(ty),
            1..6 if !alike.is_empty() => self.pick(&alike).1.clone(),
            _ => {
                let (from, value) = &values[self.random.below(values.len() as u64) as usize];
                self.convert(values, from, value, ty)
            }
        }
    }

    pub fn convert(&mut self, values: &Values, from: &str, value: &str, to: &str) -> String {
        let ((from_lanes, from_lane), (lanes, lane)) = (shape(from), shape(to));
        if from_lanes != lanes && from_lanes > 0 {
            let index = self.index(values, from_lanes);
            let scalar = self.emit(format!("extractelement {from} {value}, i32 {index}"));
            return self.convert(values, from_lane, &scalar, to);
        } else if from_lanes != lanes {
            let known = values.iter().find(|value| value.0 == to).map(|value| value.1.clone());
            let (vector, index) = (known.unwrap_or_else(|| self.constant(to)), self.index(values, lanes));
            let scalar = self.convert(values, from, value, lane);
            return self.emit(format!("insertelement {to} {vector}, {lane} {scalar}, i32 {index}"));
        }
        let is_signed = self.random.one_in(2);
        let place = |lane| ["half", "float", "double"].iter().position(|&name| name == lane);
        let cast = match (bits(from), bits(to)) {
            _ if from == to => return value.to_owned(),
            (Some(from), Some(to)) if from > to => "trunc",
            (Some(_), Some(_)) => {
                if is_signed {
                    "sext"
                } else {
                    "zext"
                }
            }
            (Some(_), None) => {
                if is_signed {
                    "sitofp"
                } else {
                    "uitofp"
                }
            }
            (None, Some(bits)) => {
                // What is out of range would be poison.
                let size = self.call(from, &format!("fabs.{}", suffix(from)), &[(from, value)]);
                let limit = 2f64.powi((bits as i32 - 1).min(if from_lane == "half" { 15 } else { 100 }));
                let fits =
                    self.emit(format!("fcmp olt {from} {size}, {}", splat(from, format!("{:#018x}", limit.to_bits()))));
                let (cast, source) = if is_signed { ("fptosi", value) } else { ("fptoui", size.as_str()) };
                let number = self.emit(format!("{cast} {from} {source} to {to}"));
                return self
                    .emit(format!("select {} {fits}, {to} {number}, {to} zeroinitializer", with_lane(from, "i1")));
            }
            (None, None) => {
                if place(from_lane) < place(lane) {
                    "fpext"
                } else {
                    "fptrunc"
                }
            }
        };
        self.emit(format!("{cast} {from} {value} to {to}"))
    }

    /// An `i32` below `count`.
    pub fn index(&mut self, values: &Values, count: u64) -> String {
        match values.iter().rfind(|value| value.0 == "i32").filter(|_| self.random.one_in(3)) {
            Some((_, value)) => self.emit(format!("urem i32 {value}, {count}")),
            None => self.random.below(count).to_string(),
        }
    }

    pub fn comparison(&mut self, values: &Values, ty: &str) -> String {
        let (a, b) = (self.operand(values, ty), self.operand(values, ty));
        let test = if bits(ty).is_some() { ["icmp ", self.pick(&ORDERS)] } else { ["fcmp ", self.pick(&FLOAT_ORDERS)] };
        self.emit(format!("{} {ty} {a}, {b}", test.concat()))
    }

    pub fn computation(&mut self, values: &Values, ty: &str) -> String {
        let (a, b) = (self.operand(values, ty), self.operand(values, ty));
        let intrinsic = |program: &mut Self, names: &[&str], arguments: &[(&str, &str)]| {
            let name = format!("{}.{}", program.pick(names), suffix(ty));
            program.call(ty, &name, arguments)
        };
        let binary = |program: &mut Self, names: &[&str], b: &str| {
            let name = program.pick(names);
            program.emit(format!("{name} {ty} {a}, {b}"))
        };
        match (bits(ty), self.random.below(16)) {
            (_, 0) => a,
            (_, 1 | 2) => {
                let compared = if self.random.one_in(2) { ty } else { "i32" };
                let condition = self.comparison(values, compared);
                self.emit(format!("select {} {condition}, {ty} {a}, {ty} {b}", with_lane(compared, "i1")))
            }
            (_, 3) if shape(ty).0 > 0 => {
                let lanes = shape(ty).0;
                let mask: Vec<_> = (0..lanes).map(|_| format!("i32 {}", self.random.below(2 * lanes))).collect();
                self.emit(format!("shufflevector {ty} {a}, {ty} {b}, <{lanes} x i32> <{}>", mask.join(", ")))
            }
            (Some(1), 3..9) => {
                let compared = shape(self.any_type()).1;
                self.comparison(values, compared)
            }
            (Some(1), _) => binary(self, &["and", "or", "xor"], &b),
            (Some(bits), 3..=5) => {
                let limit = if self.random.one_in(2) {
                    splat(ty, self.random.below(bits.into()))
                } else {
                    self.emit(format!("urem {ty} {b}, {}", splat(ty, bits)))
                };
                binary(self, &["shl", "lshr", "ashr"], &limit)
            }
            (Some(..=64), 6) => {
                // Odd, and not -1.
                let odd = self.emit(format!("or {ty} {b}, {}", splat(ty, 1)));
                let divisor = self.emit(format!("and {ty} {odd}, {}", splat(ty, -3)));
                binary(self, &["udiv", "sdiv", "urem", "srem"], &divisor)
            }
            (Some(_), 7 | 8) => intrinsic(
                self,
                &["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"],
                &[(ty, &a), (ty, &b)],
            ),
            (Some(bits), 9) => match self.random.below(4) {
                0 => intrinsic(self, &["abs", "ctlz", "cttz"], &[(ty, &a), ("i1", "false")]),
                1 if bits % 16 == 0 => intrinsic(self, &["bswap"], &[(ty, &a)]),
                2 => intrinsic(self, &["ctpop", "bitreverse"], &[(ty, &a)]),
                _ => {
                    let amount = self.operand(values, ty);
                    intrinsic(self, &["fshl", "fshr"], &[(ty, &a), (ty, &b), (ty, &amount)])
                }
            },
            (Some(_), _) => binary(self, &["add", "add", "sub", "mul", "and", "or", "xor"], &b),
            (None, 3 | 4) => self.emit(format!("fneg {ty} {a}")),
            (None, 5..8) => intrinsic(self, &["fabs", "fabs", "floor", "ceil", "trunc", "rint", "sqrt"], &[(ty, &a)]),
            (None, 8) => intrinsic(self, &["minnum", "maxnum"], &[(ty, &a), (ty, &b)]),
            (None, 9) => {
                let c = self.operand(values, ty);
                intrinsic(self, &["fma"], &[(ty, &a), (ty, &b), (ty, &c)])
            }
            (None, _) => binary(self, &["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv", "frem"], &b),
        }
    }
}
