//! The registers, as units: r0 to r31, p0 to p3, and the start and count of each of the two loops.

/// A bit for each unit.
pub type Units = u64;

pub const SP: i32 = 29;
pub const FP: i32 = 30;
pub const LR: i32 = 31;
pub const FIRST_PREDICATE: u32 = 32;
pub const FIRST_LOOP: u32 = 36;
pub const LOOPS: [Units; 2] = [1 << FIRST_LOOP, 2 << FIRST_LOOP];
pub const PREDICATES: Units = 0xf << FIRST_PREDICATE;

pub fn unit_name(unit: u32) -> String {
    match unit {
        ..FIRST_PREDICATE => format!("r{unit}"),
        FIRST_PREDICATE..FIRST_LOOP => format!("p{}", unit - FIRST_PREDICATE),
        _ => format!("loop{}", unit - FIRST_LOOP),
    }
}

/// As "r1:0".
pub fn pair_name(low: i32) -> String {
    format!("r{}:{low}", low + 1)
}

/// The name of the lowest of these.
pub fn first_name(units: Units) -> String {
    unit_name(units.trailing_zeros())
}

/// A register's number in the four bits that a sub-instruction has for it.
pub fn short_number(register: i32) -> Option<u32> {
    (register & !0b10111 == 0).then_some((register & 7 | register >> 1 & 8) as u32)
}
