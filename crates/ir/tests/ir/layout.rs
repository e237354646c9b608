use crate::{function, parse_clean};
use whyasm_ir::{DataLayout, TypeId, Types};

const X86_64: &str = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const I686: &str = "e-m:e-p:32:32-i128:128-f64:32:64-f80:32-n8:16:32-S128";
const GPU: &str = "e-p:64:64-p3:32:32-p7:160:256:256:32-i64:64-v24:32-v96:128-S32-A5-ni:7:8:9";

fn read_type(definitions: &str, ty: &str) -> (Types, TypeId) {
    let module = parse_clean(&format!("{definitions}\ndeclare {ty} @f()"));
    let ty = function(&module, "f").signature.result.ty;
    (module.types, ty)
}

#[test]
fn sizes_and_alignments() {
    for (spec, name, expected) in [
        (X86_64, "i1", (1, 1, 1)),
        (X86_64, "i24", (3, 4, 4)),
        (X86_64, "i65", (9, 16, 16)),
        (X86_64, "i256", (32, 32, 16)),
        (X86_64, "x86_fp80", (10, 16, 16)),
        (X86_64, "<3 x i32>", (12, 16, 16)),
        (X86_64, "<5 x i1>", (1, 1, 1)),
        (X86_64, "<9 x i7>", (8, 8, 8)),
        (X86_64, "<64 x i64>", (512, 512, 512)),
        (X86_64, "{}", (0, 0, 1)),
        (X86_64, "{ i64, i8 }", (16, 16, 8)),
        (X86_64, "<{ i8, i24 }>", (5, 5, 1)),
        (X86_64, "[3 x i24]", (12, 12, 4)),
        (X86_64, "[18446744073709551615 x i64]", (u64::MAX, u64::MAX, 8)),
        (X86_64, "void", (0, 0, 1)),
        (X86_64, "{ i32, token }", (0, 0, 1)),
        (I686, "x86_fp80", (10, 12, 4)),
        (I686, "{ i8, i64, double, ptr }", (24, 24, 4)),
        (GPU, "i128", (16, 16, 8)),
        (GPU, "<2 x ptr addrspace(3)>", (8, 8, 8)),
        (GPU, "ptr addrspace(7)", (20, 32, 32)),
        (GPU, "ptr addrspace(99)", (8, 8, 8)),
    ] {
        let (layout, (types, ty)) = (DataLayout::parse(spec), read_type("", name));
        let found = (layout.store_size(&types, ty), layout.alloc_size(&types, ty), layout.align_of(&types, ty));
        assert_eq!(found, expected, "{name} under {spec}");
    }
}

#[test]
fn fields_follow_the_required_alignment_not_the_preferred() {
    let (layout, (types, ty)) = (DataLayout::parse(I686), read_type("", "{ i8, double, [3 x i8], i16 }"));
    assert_eq!(layout.field_offsets(&types, ty), [0, 4, 12, 16]);
    assert_eq!(layout.field_offset(&types, ty, 2), 12);
    assert_eq!((layout.align_of(&types, ty), layout.preferred_align_of(&types, ty)), (4, 8));
}

#[test]
fn malformed_entries_are_passed_over() {
    assert_eq!(DataLayout::parse("é-p-i:-px:1-v7--p:32:32"), DataLayout::parse("p:32:32"));
    assert_eq!(DataLayout::parse("").pointer_bits(5), 64);
}

#[test]
fn shared_structs_are_not_walked_again() {
    let doubling: String = (1..=150).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1)).collect();
    let definitions = doubling + "%t0 = type i8";
    let layout = DataLayout::parse(X86_64);
    let (types, ty) = read_type(&definitions, "%t60");
    assert_eq!(layout.field_offset(&types, ty, 1), 1 << 59);
    let (types, ty) = read_type(&definitions, "%t150");
    assert_eq!(layout.alloc_size(&types, ty), u64::MAX);
    assert!(types.display(ty).ends_with("..."));
}

#[test]
fn types_print_as_they_are_written() {
    for name in ["{ i1, <{ half, [2 x ptr addrspace(3)] }>, {}, <{}> }", "<4 x bfloat>", "<vscale x 2 x i64>"] {
        let (types, ty) = read_type("", name);
        assert_eq!(types.display(ty), name);
    }
}
