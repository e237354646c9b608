//! Random ways to an address, and accesses there.

use crate::types::{Type, WORD};
use crate::writer::{Family, Value, Writer};

/// A pointer's type and name.
pub type Pointer = (&'static str, String);

fn space(pointer: &Pointer) -> char {
    pointer.0.chars().find(char::is_ascii_digit).unwrap_or('0')
}

impl Writer {
    /// A pointer so many bytes further on in the same object. The way there may lead outside it, and may be flat.
    pub fn reach(&mut self, (mut ty, mut base): Pointer, bytes: usize) -> Pointer {
        if self.family == Family::Amdgpu && ty != "ptr" && self.random.one_in(3) {
            (base, ty) = (self.emit(format!("addrspacecast {ty} {base} to ptr")), "ptr");
        }
        if self.random.one_in(2) {
            let flags = self.pick(&["", "inbounds ", "inbounds ", "inbounds nuw ", "nuw ", "nusw "]);
            return (ty, self.emit(format!("getelementptr {flags}i8, {ty} {base}, i32 {bytes}")));
        }
        let back = self.pick(&[4, 16, 1040, 2048, 4000, 9000]);
        let distance = self.emit(format!("freeze i32 {}", -back));
        let (outside, onward) =
            (self.emit(format!("getelementptr i8, {ty} {base}, i32 {distance}")), back + bytes as i64);
        if self.random.one_in(3) {
            // An equal address that nothing reads may promise anything.
            self.emit(format!("getelementptr inbounds i8, {ty} {outside}, i32 {onward}"));
        }
        (ty, self.emit(format!("getelementptr i8, {ty} {outside}, i32 {onward}")))
    }

    /// Stores a value, or gives a new one of its type. The address is aligned to 16.
    pub fn access(&mut self, (pointer, address): &Pointer, (ty, value): &Value) -> Option<String> {
        let (volatile, align) = (self.pick(&["", "", "", "volatile "]), self.pick(&[1, 2, 4, 4, 8, 16]));
        if [8, 16, 32, 64].map(Type::int).contains(ty) && self.random.one_in(4) {
            let change = self.pick(&["add", "sub", "xchg", "or", "nand", "umin", "max"]);
            Some(self.emit(format!("atomicrmw {change} {pointer} {address}, {ty} {value} seq_cst")))
        } else if self.random.one_in(2) {
            self.effect(format!("store {volatile}{ty} {value}, {pointer} {address}, align {align}"));
            None
        } else {
            Some(self.emit(format!("load {volatile}{ty}, {pointer} {address}, align {align}")))
        }
    }

    /// Likewise, for some of a vector's lanes.
    pub fn masked_access(&mut self, values: &[Value], place: &Pointer, (ty, value): &Value) -> Option<String> {
        let mask = if self.random.one_in(4) { self.constant(ty.truth()) } else { self.comparison(values, *ty) };
        let (mask, (pointer, address)) = (format!("{} {mask}", ty.truth()), place);
        let (load, store) = self.pick(&[("load", "store"), ("gather", "scatter"), ("expandload", "compressstore")]);
        let (mut address, mut suffix) = (format!("{pointer} align 16 {address}"), format!("p{}", space(place)));
        if load == "gather" {
            let indices = WORD.with_lanes(ty.lanes);
            let at = self.by_lanes(indices, |writer| writer.random.below(8).to_string());
            let each = self.emit(format!("getelementptr {}, {pointer} {}, {indices} {at}", ty.lane(), place.1));
            (address, suffix) = (format!("<{} x {pointer}> {each}", ty.lanes), format!("v{}{suffix}", ty.lanes));
        }
        let types = format!("{}.{suffix}", ty.suffix());
        if self.random.one_in(2) {
            self.effect(format!("call void @llvm.masked.{store}.{types}({ty} {value}, {address}, {mask})"));
            return None;
        }
        Some(self.emit(format!("call {ty} @llvm.masked.{load}.{types}({address}, {mask}, {ty} {value})")))
    }

    /// Fills or moves up to 64 bytes. `to` lies that many or more past `from`, unless they `may_overlap`.
    pub fn transfer(&mut self, values: &[Value], to: &Pointer, from: &Pointer, may_overlap: bool) {
        let length = if self.random.one_in(2) { self.index(values, 65) } else { self.between(0, 64).to_string() };
        let inline = if !length.starts_with('%') && self.random.one_in(3) { ".inline" } else { "" };
        let align = self.pick(&[1, 4, 16]);
        let (name, source) = match self.pick(&["memset", "memmove", if may_overlap { "memmove" } else { "memcpy" }]) {
            "memset" => {
                (format!("memset{inline}.p{}", space(to)), format!("i8 {}", self.operand(values, Type::int(8))))
            }
            name => {
                let name =
                    format!("{name}{}.p{}.p{}", if name == "memcpy" { inline } else { "" }, space(to), space(from));
                (name, format!("{} align {align} {}", from.0, from.1))
            }
        };
        self.effect(format!(
            "call void @llvm.{name}.i32({} align {align} {}, {source}, i32 {length}, i1 false)",
            to.0, to.1
        ));
    }
}
