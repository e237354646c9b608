use crate::{check, finish, function, layout, module, returned, run_in, show, start, stopped};
use whyasm_ir::interpreter::{Mapping, Memory, Obstacle, Outcome, Program, Scalar, Stop, Undefined, View};

fn mapping(address: u64, size: u64) -> Mapping {
    Mapping { space: 0, address, size, pattern: vec![0xaa], writable: true }
}

#[test]
fn memory_keeps_bits_poison_and_undef() {
    check(&[
        ("i8", "%p = alloca i8; load i8, ptr %p", "?"),
        (
            "<2 x i8>",
            "%p = alloca i16; store i16 258, ptr %p; store i8 poison, ptr %p; load <2 x i8>, ptr %p",
            "poison 1",
        ),
        ("i8", "%p = alloca i8; store <2 x i4> <i4 1, i4 2>, ptr %p; load i8, ptr %p", "21"),
        ("i1", "%p = alloca i8; store i1 true, ptr %p; load i1, ptr %p", "1"),
        ("i1", "%p = alloca i8; store i8 3, ptr %p; load i1, ptr %p", "poison"),
        ("[4 x i8]", "%p = alloca i32; store { i8, i16 } { i8 1, i16 2 }, ptr %p; load [4 x i8], ptr %p", "1 ? 2 0"),
        (
            "i32",
            "%p = alloca i32; %q = getelementptr i8, ptr %p, i8 1
             call void @llvm.memset.p0.i8(ptr %p, i8 7, i8 4, i1 false); store i8 1, ptr %p
             call void @llvm.memmove.p0.p0.i8(ptr %q, ptr %p, i8 2, i1 false); load i32, ptr %p",
            "7070101",
        ),
    ]);
}

#[test]
fn a_stack_address_is_unknown_but_usable() {
    check(&[
        ("ptr", "alloca i32", "?"),
        ("ptr", "getelementptr { i8, [0 x i32] }, ptr null, i32 0, i32 1, i32 3", "10"),
        ("i3", "%p = alloca i8, align 8; ptrtoint ptr %p to i3", "0"),
        ("i1", "%p = alloca i8; %q = alloca i8; icmp eq ptr %p, %q", "0"),
        ("i1", "%p = alloca i8; %q = alloca i8; icmp ult ptr %p, %q", "?"),
        ("i1", "%p = alloca i8; icmp ne ptr %p, null", "1"),
        ("ptr", "%p = alloca i8; getelementptr inbounds i8, ptr %p, i32 2", "poison"),
        (
            "i64",
            "%p = alloca { i8, [4 x i32] }; %q = getelementptr inbounds { i8, [4 x i32] }, ptr %p, i32 0, i32 1, i32 2
             %a = ptrtoint ptr %p to i64; %b = ptrtoint ptr %q to i64; sub i64 %b, %a",
            "c",
        ),
        (
            "i8",
            "%p = alloca i8; %s = alloca ptr; store i8 9, ptr %p; store ptr %p, ptr %s; %q = load ptr, ptr %s; load i8, ptr %q",
            "9",
        ),
    ]);
}

#[test]
fn bad_accesses_are_undefined() {
    for (instructions, expected) in [
        ("load i16, ptr null", Undefined::OutOfBounds),
        ("load i16, ptr poison", Undefined::PoisonUsed),
        ("%p = alloca i8, align 2; load i16, ptr %p", Undefined::OutOfBounds),
        ("%p = alloca i16; load i16, ptr %p, align 4", Undefined::Misaligned),
        ("%p = alloca i16; call void @llvm.lifetime.end.p0(ptr %p); load i16, ptr %p", Undefined::DeadObject),
        ("%p = call ptr @dangling(); load i16, ptr %p", Undefined::DeadObject),
        ("store i16 2, ptr @one; load i16, ptr @one", Undefined::ReadOnly),
        (
            "%p = alloca i32; %q = getelementptr i8, ptr %p, i8 1
             call void @llvm.memcpy.p0.p0.i8(ptr %q, ptr %p, i8 2, i1 false); load i16, ptr %p",
            Undefined::OverlappingCopy,
        ),
    ] {
        let rest = "@one = constant i16 1\ndefine ptr @dangling() {\n%p = alloca i16\nret ptr %p\n}\n";
        assert_eq!(stopped(&format!("{rest}{}", function("i16", instructions))).0, expected.into(), "{instructions}");
    }
}

#[test]
fn a_pointer_cannot_stray_into_the_next_object() {
    let mut memory = Memory::default();
    memory.map(mapping(0x100, 16)).unwrap();
    memory.map(mapping(0x110, 16)).unwrap();
    assert_eq!(memory.map(mapping(0x11f, 1)), Err(Obstacle::Misuse("two objects overlap").into()));
    let text = function("i8", "%p = getelementptr i8, ptr inttoptr (i64 256 to ptr), i32 20; load i8, ptr %p");
    assert!(matches!(run_in(&mut memory, &text, &[]), Outcome::Stopped(Stop::Undefined(Undefined::OutOfBounds), _)));
}

#[test]
fn final_memory_is_compared_as_the_ir_allows() {
    let mut memory = Memory::default();
    memory.map(mapping(0x1000, 1 << 40)).unwrap();
    let text = "define void @f(ptr %p) {
        %nan = fdiv half 0.0, 0.0
        %value = insertvalue <{ half, i8, i8 }> <{ half 0.0, i8 undef, i8 5 }>, half %nan, 0
        %far = getelementptr inbounds i8, ptr %p, i64 u0x100000000
        store <{ half, i8, i8 }> %value, ptr %far
        ret void
    }";
    assert_eq!(run_in(&mut memory, text, &[Scalar::new(64, 0x1000u32)]), Outcome::Returned(Vec::new()));
    let far = 0x1_0000_1000;
    assert_eq!(memory.written(), [(0, far..far + 64)]);
    let difference =
        |memory: &Memory, actual: [u8; 5]| memory.first_difference(0, far, &actual).unwrap().map(|at| at - far);
    assert_eq!(difference(&memory, [0x01, 0xfe, 0x77, 5, 0xaa]), None);
    assert_eq!(difference(&memory, [0x00, 0x7c, 0x77, 5, 0xaa]), Some(0));
    assert_eq!(difference(&memory, [0x00, 0x7e, 0x77, 6, 0xaa]), Some(3));
    assert_eq!(difference(&memory, [0x00, 0x7e, 0x77, 5, 0x00]), Some(4));
    memory.set_bytes(0, far + 1, &[0x7c]).unwrap();
    assert_eq!(difference(&memory, [0x00, 0x7c, 0x77, 5, 0xaa]), None);
}

#[test]
fn globals_go_where_the_caller_puts_them() {
    let globals = r#"
        @text = constant [3 x i8] c"abc"
        @last = alias i8, getelementptr (i8, ptr @text, i32 2)
        @table = global { i8, ptr } { i8 1, ptr @last }
        @huge = global [4000000000 x i8] zeroinitializer
    "#;
    let text = format!(
        "{globals}{}",
        function("i8", "%p = load ptr, ptr getelementptr (ptr, ptr @table, i32 1); load i8, ptr %p")
    );
    assert_eq!(show(&returned(&text)), "63");

    let (module, layout, mut memory) = (module(&text), layout(), Memory::default());
    let addresses = [("text", 0x40), ("table", 0x80)];
    let program = Program::new(&module, &layout, &mut memory, |wanted| {
        addresses.iter().find(|(name, _)| *name == wanted.symbol.name).map(|(_, address)| *address)
    })
    .unwrap();
    let table: Vec<_> = memory.bytes(0, 0x80, 10).unwrap().iter().map(|byte| byte.value).collect();
    assert_eq!(table, [1, 0, 0, 0, 0, 0, 0, 0, 0x42, 0]);
    let outcome = finish(start(&module, &program, &mut memory, &[]), &mut memory);
    assert_eq!(outcome, Outcome::Returned(vec![Scalar::new(8, b'c')]));
}

#[test]
fn a_view_shows_one_object_in_two_address_spaces() {
    let mut memory = Memory::with_views([(3, View { host: 0, base: 1 << 32, null: u32::MAX.into() })]);
    memory.map(Mapping { space: 3, ..mapping(0, 8) }).unwrap();
    let text = "define ptr addrspace(3) @f(ptr addrspace(3) %local) {
        %flat = addrspacecast ptr addrspace(3) %local to ptr
        store ptr %flat, ptr %flat
        ret ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
    }";
    assert_eq!(run_in(&mut memory, text, &[Scalar::new(32, 0u8)]), Outcome::Returned(vec![Scalar::new(32, u32::MAX)]));
    assert_eq!(memory.first_difference(3, 0, &(1u64 << 32).to_le_bytes()), Ok(None));
}
