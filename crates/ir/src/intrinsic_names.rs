//! The names of intrinsics, which have changed over LLVM's releases.

/// Today's name without `llvm.`, if this is an intrinsic's.
pub fn intrinsic_name(symbol: &str) -> Option<&str> {
    let name = symbol.strip_prefix("llvm.")?;
    // The old sum and product of floats meant something else by their first operand.
    let means_the_same = |new: &&str| {
        new.strip_prefix("vector.reduce.").is_some_and(|kind| !kind.starts_with("fadd") && !kind.starts_with("fmul"))
    };
    name.strip_prefix("experimental.").filter(means_the_same).or(Some(name))
}
