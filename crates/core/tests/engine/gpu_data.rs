//! Pointers in the initial values of AMDGPU's variables.

use crate::support::{errors, request};
use whyasm_core::{Report, compile};

fn with_initial_value(value: &str) -> Report {
    let source = format!(
        "@far = external addrspace(1) global i32\n@near = addrspace(3) global i32 poison\n@v = addrspace(1) global {value}"
    );
    compile(&request("--target gfx1010", &source))
}

#[test]
fn a_cast_turns_one_null_pointer_into_the_other() {
    for (value, lines) in [
        ("ptr addrspace(5) addrspacecast (ptr null to ptr addrspace(5))", ".long\t4294967295"),
        ("ptr addrspace(3) addrspacecast (ptr addrspace(1) null to ptr addrspace(3))", ".long\t4294967295"),
        ("ptr addrspacecast (ptr addrspace(3) inttoptr (i32 -1 to ptr addrspace(3)) to ptr)", ".quad\t0"),
        ("i64 ptrtoint (ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)) to i64)", ".quad\t4294967295"),
        (
            "{ i32, ptr addrspace(3) } { i32 7, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3)) }",
            "7\n\t.long\t4294967295",
        ),
        ("ptr addrspacecast (ptr addrspace(1) @far to ptr)", ".quad\tfar"),
    ] {
        let assembly = with_initial_value(value).assembly;
        assert!(assembly.contains(lines), "{value}:\n{assembly}");
    }
}

#[test]
fn an_address_that_only_the_running_code_knows_is_refused() {
    for (value, words) in [
        ("ptr addrspace(3) @near", "the address of @near"),
        ("ptr addrspacecast (ptr addrspace(3) @near to ptr)", "to or from local or private memory"),
        ("ptr addrspacecast (ptr addrspace(5) null to ptr)", "to or from local or private memory"),
        (
            "ptr addrspace(3) addrspacecast (ptr addrspace(1) @far to ptr addrspace(3))",
            "to or from local or private memory",
        ),
    ] {
        let found = errors(&with_initial_value(value));
        assert!(found.contains(words), "{value}: {found}");
    }
}
