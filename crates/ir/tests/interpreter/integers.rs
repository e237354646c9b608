use crate::{check, check_choices, function, stopped};
use whyasm_ir::interpreter::{Obstacle, Stop, Undefined};

#[test]
fn arithmetic_wraps_at_any_width() {
    check(&[
        ("i1", "add i1 true, true", "0"),
        ("i7", "sub i7 0, 1", "7f"),
        ("i8", "sdiv i8 -7, 2", "fd"),
        ("i8", "srem i8 -7, 2", "ff"),
        ("i8", "udiv i8 -7, 2", "7c"),
        ("i8", "ashr i8 -128, 3", "f0"),
        ("i132", "mul i132 u0x10000000000000001, u0x10000000000000001", "100000000000000020000000000000001"),
        ("i8", "%a = shl i4096 5, 4093; %b = ashr i4096 %a, 4093; trunc i4096 %b to i8", "fd"),
        ("<2 x i1>", "icmp slt <2 x i8> <i8 -1, i8 1>, zeroinitializer", "1 0"),
    ]);
}

#[test]
fn flags_make_poison_only_when_broken() {
    check(&[
        ("<2 x i8>", "add nsw <2 x i8> <i8 126, i8 127>, splat (i8 1)", "7f poison"),
        ("<2 x i8>", "sub nuw <2 x i8> <i8 1, i8 0>, splat (i8 1)", "0 poison"),
        ("<2 x i8>", "mul nsw <2 x i8> <i8 -64, i8 64>, splat (i8 2)", "80 poison"),
        ("<2 x i8>", "shl nsw <2 x i8> <i8 -64, i8 64>, splat (i8 1)", "80 poison"),
        ("<2 x i8>", "shl <2 x i8> splat (i8 1), <i8 7, i8 8>", "80 poison"),
        ("<2 x i8>", "lshr exact <2 x i8> <i8 2, i8 3>, splat (i8 1)", "1 poison"),
        ("<2 x i8>", "udiv exact <2 x i8> <i8 6, i8 7>, splat (i8 3)", "2 poison"),
        ("<2 x i8>", "or disjoint <2 x i8> <i8 2, i8 3>, splat (i8 1)", "3 poison"),
        ("<2 x i8>", "trunc nuw <2 x i16> <i16 255, i16 256> to <2 x i8>", "ff poison"),
        ("<2 x i16>", "zext nneg <2 x i8> <i8 1, i8 -1> to <2 x i16>", "1 poison"),
        ("<2 x i1>", "icmp samesign ult <2 x i8> <i8 1, i8 -1>, splat (i8 2)", "1 poison"),
    ]);
}

#[test]
fn poison_stays_in_its_lanes() {
    check(&[
        ("i8", "and i8 poison, 0", "poison"),
        ("i8", "select i1 true, i8 1, i8 poison", "1"),
        ("i8", "select i1 poison, i8 1, i8 1", "poison"),
        ("i8", "%a = freeze i8 poison; and i8 %a, 0", "0"),
        ("<2 x i16>", "bitcast <4 x i8> <i8 1, i8 2, i8 poison, i8 4> to <2 x i16>", "201 poison"),
        (
            "<3 x i8>",
            "shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <3 x i32> <i32 1, i32 poison, i32 0>",
            "2 poison 1",
        ),
        ("i8", "extractelement <2 x i8> <i8 1, i8 2>, i32 2", "poison"),
        ("<2 x i8>", "insertelement <2 x i8> poison, i8 7, i1 true", "poison 7"),
        ("{ i8, [2 x i8] }", "insertvalue { i8, [2 x i8] } poison, i8 7, 1, 0", "poison 7 poison"),
    ]);
}

#[test]
fn undefined_bits_spread_no_further_than_they_must() {
    check_choices(&[
        ("i16", "zext i8 undef to i16", &[0, 255], &[256]),
        ("i8", "%a = shl i8 undef, 4; add i8 %a, 3", &[0x03, 0xf3], &[0x04]),
        ("i8", "select i1 undef, i8 4, i8 6", &[4, 6], &[5, 0]),
        ("i1", "%a = and i8 undef, 7; icmp ult i8 %a, 8", &[1], &[0]),
        ("i1", "%a = and i8 undef, 7; icmp ult i8 %a, 7", &[0, 1], &[]),
        ("i8", "call i8 @llvm.ctpop.i8(i8 undef)", &[0, 5, 8], &[16]),
    ]);
    check(&[("i8", "add nsw i8 undef, 1", "poison"), ("i8", "shl i8 1, undef", "poison")]);
}

#[test]
fn intrinsics() {
    check(&[
        ("i8", "call i8 @llvm.smin.i8(i8 -1, i8 1)", "ff"),
        ("i8", "call i8 @llvm.umin.i8(i8 -1, i8 1)", "1"),
        ("i2", "call i2 @llvm.scmp.i2.i8(i8 -1, i8 1)", "3"),
        ("i2", "call i2 @llvm.ucmp.i2.i8(i8 -1, i8 1)", "1"),
        ("<2 x i8>", "call <2 x i8> @llvm.abs.v2i8(<2 x i8> <i8 -5, i8 -128>, i1 true)", "5 poison"),
        ("<2 x i9>", "call <2 x i9> @llvm.ctlz.v2i9(<2 x i9> <i9 3, i9 0>, i1 false)", "7 9"),
        ("<2 x i9>", "call <2 x i9> @llvm.cttz.v2i9(<2 x i9> <i9 8, i9 0>, i1 true)", "3 poison"),
        ("i48", "call i48 @llvm.bswap.i48(i48 u0x112233445566)", "665544332211"),
        ("i5", "call i5 @llvm.bitreverse.i5(i5 3)", "18"),
        ("i12", "call i12 @llvm.fshl.i12(i12 u0x123, i12 u0x456, i12 16)", "234"),
        ("i12", "call i12 @llvm.fshr.i12(i12 u0x123, i12 u0x456, i12 12)", "456"),
        ("i8", "call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)", "80"),
        ("i8", "call i8 @llvm.ushl.sat.i8(i8 3, i8 7)", "ff"),
        ("{ i8, i1 }", "call { i8, i1 } @llvm.smul.with.overflow.i8(i8 16, i8 8)", "80 1"),
        ("{ i8, i1 }", "call { i8, i1 } @llvm.umul.with.overflow.i8(i8 16, i8 8)", "80 0"),
        ("i8", "call i8 @llvm.vector.reduce.mul.v3i8(<3 x i8> <i8 2, i8 3, i8 4>)", "18"),
        ("i8", "call i8 @llvm.expect.i8(i8 5, i8 0)", "5"),
    ]);
}

#[test]
fn faults_stop_the_run() {
    for (instruction, expected) in [
        ("udiv i8 1, 0", Stop::from(Undefined::DivisionByZero)),
        ("urem i8 1, undef", Undefined::DivisionByZero.into()),
        ("call i8 @llvm.udiv.fix.i8(i8 1, i8 undef, i32 2)", Undefined::DivisionByZero.into()),
        ("srem i8 -128, -1", Undefined::DivisionOverflow.into()),
        ("sdiv i8 1, poison", Undefined::PoisonUsed.into()),
        ("call i8 @llvm.smin.i8(i8 1)", Obstacle::Unknown("llvm.smin.i8".into()).into()),
    ] {
        assert_eq!(stopped(&function("i8", instruction)).0, expected, "{instruction}");
    }
}
