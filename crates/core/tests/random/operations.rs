//! Random computations. Unless the function is loose, their results are always defined.

use crate::types::{Type, WORD};
use crate::writer::{Value, Writer};

const ORDERS: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_ORDERS: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const WRAPS: [&str; 3] = ["nsw", "nuw", "nuw nsw"];

impl Writer {
    /// A variable or a constant, as a value of this type.
    pub fn operand(&mut self, values: &[Value], ty: Type) -> String {
        let alike: Vec<_> = values.iter().filter(|value| value.0 == ty).collect();
        let is_constant = self.random.below(8) < self.constants || values.is_empty();
        match self.random.below(8) {
            0 if is_constant => {
                let from = self.any_scalar().with_lanes(ty.lanes);
                let constant = self.constant(from);
                self.convert(values, from, &constant, ty)
            }
            _ if is_constant => self.constant(ty),
            ..3 if !alike.is_empty() => alike[alike.len() - 1].1.clone(),
            3..7 if !alike.is_empty() => self.pick(&alike).1.clone(),
            _ => {
                let (from, value) = self.random.pick(values).unwrap();
                self.convert(values, *from, value, ty)
            }
        }
    }

    pub fn convert(&mut self, values: &[Value], from: Type, value: &str, to: Type) -> String {
        if from != to && from.size() == to.size() && (self.is_loose || !from.is_float) && self.random.one_in(2) {
            return self.emit(format!("bitcast {from} {value} to {to}"));
        } else if from.lanes != to.lanes && from.lanes > 0 {
            let index = self.index(values, from.lanes);
            let scalar = self.emit(format!("extractelement {from} {value}, i32 {index}"));
            return self.convert(values, from.lane(), &scalar, to);
        } else if from.lanes != to.lanes {
            let known = values.iter().find(|value| value.0 == to).map(|value| value.1.clone());
            let (vector, index) = (known.unwrap_or_else(|| self.constant(to)), self.index(values, to.lanes));
            let scalar = self.convert(values, from, value, to.lane());
            return self.emit(format!("insertelement {to} {vector}, {} {scalar}, i32 {index}", to.lane()));
        }
        let cast = match (from.is_float, to.is_float) {
            _ if from == to => return value.to_owned(),
            (false, false) if from.bits > to.bits => "trunc",
            (false, false) => self.pick(&["sext", "zext"]),
            (false, true) => self.pick(&["sitofp", "uitofp"]),
            (true, false) => return self.whole_part(from, value, to),
            (true, true) if from.bits < to.bits => "fpext",
            (true, true) => "fptrunc",
        };
        self.emit(format!("{cast} {from} {value} to {to}"))
    }

    /// What is out of range would be poison, and gives zero.
    fn whole_part(&mut self, from: Type, value: &str, to: Type) -> String {
        let size = self.emit(format!("call {from} @llvm.fabs.{}({from} {value})", from.suffix()));
        let (cast, source, bits) = self.pick(&[("fptosi", value, to.bits - 1), ("fptoui", &size, to.bits)]);
        let limit = from.float(false, from.bias() + bits.min(from.bias() + 1), 0);
        let fits = self.emit(format!("fcmp olt {from} {size}, {}", from.splat(limit)));
        let number = self.emit(format!("{cast} {from} {source} to {to}"));
        self.emit(format!("select {} {fits}, {to} {number}, {to} zeroinitializer", from.truth()))
    }

    /// An `i32` below `count`.
    pub fn index(&mut self, values: &[Value], count: u32) -> String {
        match values.iter().rfind(|value| value.0 == WORD).filter(|_| self.random.one_in(3)) {
            Some((_, value)) => self.emit(format!("urem i32 {value}, {count}")),
            None => self.random.below(count.into()).to_string(),
        }
    }

    pub fn comparison(&mut self, values: &[Value], ty: Type) -> String {
        let (a, b) = (self.operand(values, ty), self.operand(values, ty));
        let test = if ty.is_float { ["fcmp ", self.pick(&FLOAT_ORDERS)] } else { ["icmp ", self.pick(&ORDERS)] };
        self.emit(format!("{} {ty} {a}, {b}", test.concat()))
    }

    /// A number below the width.
    pub fn amount(&mut self, values: &[Value], ty: Type) -> String {
        if ty.bits == 1 || self.random.one_in(2) {
            return self.by_lanes(ty, |writer| writer.random.below(ty.bits.into()).to_string());
        }
        let (any, mask) = (self.operand(values, ty), (1 << ty.bits.ilog2()) - 1);
        let is_masked = ty.size() > 64 || self.random.one_in(2);
        let (name, limit) = if is_masked { ("and", mask) } else { ("urem", ty.bits) };
        self.emit(format!("{name} {ty} {any}, {}", ty.splat(limit)))
    }

    /// Neither 0 nor -1. The type has two bits or more.
    pub fn divisor(&mut self, values: &[Value], ty: Type) -> String {
        let any = self.operand(values, ty);
        if !any.starts_with('%') && !any.split([' ', ',', '>', ')']).any(|word| word == "0" || word == "-1") {
            return any;
        }
        let odd = self.emit(format!("or {ty} {any}, {}", ty.splat(1)));
        self.emit(format!("and {ty} {odd}, {}", ty.splat(if ty.bits == 2 { 1 } else { -3 })))
    }

    pub fn float_flags(&mut self) -> &'static str {
        let flags = ["nnan ", "nsz ", "nnan nsz ", "ninf ", "contract ", "arcp ", "reassoc ", "fast "];
        if self.is_loose && self.random.one_in(6) { self.pick(&flags) } else { "" }
    }

    /// A sum, a difference or a product with wrap flags, whose poison reaches only a loose function's result.
    fn promising(&mut self, ty: Type, a: &str, b: &str) -> String {
        let (name, flags) = (self.pick(&["add", "add", "sub", "mul"]), self.pick(&WRAPS));
        let promised = self.emit(format!("{name} {flags} {ty} {a}, {b}"));
        let plain = self.emit(format!("{name} {ty} {a}, {b}"));
        match self.random.below(3) {
            0 if self.is_loose => promised,
            1 if flags.len() == 3 => {
                let (both, check) =
                    (format!("{{{ty}, {}}}", ty.truth()), format!("{}{name}.with.overflow", &flags[1..2]));
                let checked = self.emit(format!("call {both} @llvm.{check}.{}({ty} {a}, {ty} {b})", ty.suffix()));
                let wraps = self.emit(format!("extractvalue {both} {checked}, 1"));
                self.emit(format!("select {} {wraps}, {ty} {b}, {ty} {promised}", ty.truth()))
            }
            _ => plain,
        }
    }

    /// An instruction or an intrinsic that works on `ty`. Its result may have another type.
    pub fn computation(&mut self, values: &[Value], ty: Type) -> Value {
        match self.random.below(16) {
            ..6 => return self.intrinsic(values, ty),
            6 => return (ty.truth(), self.comparison(values, ty)),
            _ => {}
        }
        let (a, b) = (self.operand(values, ty), self.operand(values, ty));
        let binary = |writer: &mut Self, names: &[&str], b: &str| {
            let (name, flags) = (writer.pick(names), if ty.is_float { writer.float_flags() } else { "" });
            writer.emit(format!("{name} {flags}{ty} {a}, {b}"))
        };
        let value = match self.random.below(16) {
            0..3 => {
                let to =
                    if self.random.one_in(4) { self.any_type(512) } else { self.any_scalar().with_lanes(ty.lanes) };
                return (to, self.convert(values, ty, &a, to));
            }
            3 | 4 => {
                let other = self.any_scalar().with_lanes(ty.lanes);
                let compared = self.pick(&[ty, ty, other, WORD]);
                let condition = self.comparison(values, compared);
                self.emit(format!("select {} {condition}, {ty} {a}, {ty} {b}", compared.truth()))
            }
            5 if ty.lanes > 0 => {
                let lanes = self.pick(&[ty.lanes, ty.lanes, ty.lanes.div_ceil(2), ty.lanes + 1]);
                let mask: Vec<_> =
                    (0..lanes).map(|_| format!("i32 {}", self.random.below((2 * ty.lanes).into()))).collect();
                let shuffle = format!("shufflevector {ty} {a}, {ty} {b}, <{lanes} x i32> <{}>", mask.join(", "));
                return (ty.with_lanes(lanes), self.emit(shuffle));
            }
            6 if ty.is_float => self.emit(format!("fneg {ty} {a}")),
            _ if ty.is_float => binary(self, &["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv", "frem"], &b),
            5..9 => {
                let amount = self.amount(values, ty);
                let names = ["shl", "lshr", "ashr", "shl nuw", "shl nsw", "lshr exact", "ashr exact"];
                let count = if self.is_loose && self.random.one_in(4) { names.len() } else { 3 };
                binary(self, &names[..count], &amount)
            }
            9 | 10 if ty.bits > 1 && (self.is_loose || ty.size() <= 64) => {
                let divisor = self.divisor(values, ty);
                binary(self, &["udiv", "sdiv", "urem", "srem"], &divisor)
            }
            11 => self.promising(ty, &a, &b),
            _ => binary(self, &["add", "add", "sub", "mul", "and", "or", "xor"], &b),
        };
        (ty, value)
    }
}
