use crate::{check, check_choices, finish, function, layout, module, returned, run_in, show, start};
use whyasm_ir::interpreter::{Accuracy, Memory, Outcome, Program, Scalar};

const ONE: u64 = 0x3f80_0000;
const NEGATIVE_ZERO: u64 = 0x8000_0000;
const INFINITY: u64 = 0x7f80_0000;
const NAN: u64 = 0x7fc0_0000;

#[test]
fn rounding_is_correct_in_each_format() {
    check(&[
        ("half", "fadd half 2048.0, 1.0", "6800"),
        ("half", "call half @llvm.sqrt.f16(half 2.0)", "3da8"),
        ("half", "call half @llvm.sqrt.f16(half 0xH0001)", "c00"),
        ("<2 x half>", "uitofp <2 x i32> <i32 65519, i32 65520> to <2 x half>", "7bff 7c00"),
        // Going through `float` would round this down.
        ("half", "fptrunc double 0x3FF0020000000001 to half", "3c01"),
        ("float", "frem float -5.5, 2.0", "bfc00000"),
        ("float", "call float @llvm.rint.f32(float 2.5)", "40000000"),
        ("float", "call float @llvm.ceil.f32(float -0.5)", "80000000"),
        ("float", "call float @llvm.minimum.f32(float 0.0, float -0.0)", "80000000"),
        ("float", "call float @llvm.maximum.f32(float 0.0, float -0.0)", "0"),
        ("double", "%a = shl i300 -1, 200; sitofp i300 %a to double", "cc70000000000000"),
        ("<3 x i8>", "fptoui <3 x float> <float -0.5, float 255.5, float 256.0> to <3 x i8>", "0 ff poison"),
        ("half", "call half @llvm.vector.reduce.fadd.v2f16(half 2048.0, <2 x half> splat (half 1.0))", "6800"),
    ]);
}

#[test]
fn roots_and_conversions_agree_with_the_host() {
    let text = "define { double, float, float } @f(i64 %bits) {
        %double = bitcast i64 %bits to double
        %root = call double @llvm.sqrt.f64(double %double)
        %narrow = fptrunc double %double to float
        %rounded = uitofp i64 %bits to float
        %a = insertvalue { double, float, float } poison, double %root, 0
        %b = insertvalue { double, float, float } %a, float %narrow, 1
        %c = insertvalue { double, float, float } %b, float %rounded, 2
        ret { double, float, float } %c
    }";
    for seed in 0..2000u64 {
        let bits = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) % f64::INFINITY.to_bits()) >> (seed % 2 * (seed % 63));
        let double = f64::from_bits(bits);
        let expected = vec![
            Scalar::new(64, double.sqrt().to_bits()),
            Scalar::new(32, (double as f32).to_bits()),
            Scalar::new(32, (bits as f32).to_bits()),
        ];
        assert_eq!(run_in(&mut Memory::default(), text, &[Scalar::new(64, bits)]), Outcome::Returned(expected));
    }
}

#[test]
fn a_computed_nan_is_any_nan_and_a_copied_one_is_exact() {
    check_choices(&[
        ("float", "fdiv float 0.0, 0.0", &[NAN, 0xffc0_1234], &[INFINITY, 0]),
        ("float", "%a = fdiv float 0.0, 0.0; call float @llvm.fabs.f32(float %a)", &[NAN], &[0xffc0_0000, INFINITY]),
        ("float", "fneg float 0x7FF8000020000000", &[0xffc0_0001], &[0xffc0_0000]),
        ("i1", "%a = fdiv float 0.0, 0.0; fcmp uno float %a, 1.0", &[1], &[0]),
        ("float", "call float @llvm.minnum.f32(float 0x7FF8000000000000, float 1.0)", &[ONE], &[NAN]),
        ("float", "call float @llvm.minnum.f32(float 0x7FF4000000000000, float 1.0)", &[ONE, NAN], &[INFINITY]),
        ("float", "call float @llvm.maxnum.f32(float 0.0, float -0.0)", &[0, NEGATIVE_ZERO], &[1]),
    ]);
}

#[test]
fn a_product_is_fused_only_where_the_ir_allows() {
    // 4097 squared is 2^24 + 8193, which rounds to 2^24 + 8192.
    let (fused, separate) = (0x4600_0400, 0x4600_0000);
    check_choices(&[
        ("float", "call float @llvm.fma.f32(float 4097.0, float 4097.0, float -16777216.0)", &[fused], &[separate]),
        (
            "float",
            "call float @llvm.fmuladd.f32(float 4097.0, float 4097.0, float -16777216.0)",
            &[fused, separate],
            &[fused + 1],
        ),
        (
            "float",
            "%a = fmul contract float 4097.0, 4097.0; fsub contract float %a, 16777216.0",
            &[fused, separate],
            &[0],
        ),
        ("float", "%a = fmul contract float 4097.0, 4097.0; fsub float %a, 16777216.0", &[separate], &[fused]),
        (
            "float",
            "%a = fmul contract float 4097.0, 4097.0; %b = fneg float %a; fsub contract float -16777216.0, %b",
            &[fused, separate],
            &[fused | NEGATIVE_ZERO],
        ),
    ]);
}

#[test]
fn fast_math_flags() {
    check(&[
        ("<2 x half>", "fdiv nnan <2 x half> <half 0.0, half 1.0>, zeroinitializer", "poison 7c00"),
        ("i1", "fcmp ninf olt half 0xH7C00, 1.0", "poison"),
        ("half", "select nnan i1 true, half 0xH7E00, half 1.0", "poison"),
        ("half", "fadd fast half 1.0, 1.0", "4000"),
        ("half", "%a = fadd reassoc half 1.0, 2048.0; fsub reassoc half %a, 2048.0", "?"),
    ]);
    check_choices(&[
        ("float", "fadd nsz float -0.0, 0.0", &[0, NEGATIVE_ZERO], &[1]),
        ("float", "fdiv arcp float 41.0, 41.0", &[ONE, ONE - 1], &[ONE + 1, ONE - 2]),
    ]);
}

#[test]
fn denormals_may_be_flushed_if_the_function_says_so() {
    let plain = function("float", "fmul float 0x3810000000000000, 0.5");
    assert_eq!(show(&returned(&plain)), "400000");
    let flushing = returned(&plain.replace("@f()", r#"@f() "denormal-fp-math-f32"="preserve-sign,preserve-sign""#));
    assert_eq!([0u32, 0x40_0000, 1].map(|bits| flushing[0].allows(&bits.into())), [true, true, false]);
}

#[test]
fn a_target_can_loosen_division() {
    let (module, layout, mut memory) = (module(&function("float", "fdiv float 2.0, 2.0")), layout(), Memory::default());
    let mut program = Program::new(&module, &layout, &mut memory, |_| None).unwrap();
    program.accuracy = Accuracy { division_ulps: 1, square_root_ulps: 0 };
    let Outcome::Returned(value) = finish(start(&module, &program, &mut memory, &[]), &mut memory) else { panic!() };
    let allowed: Vec<_> = (ONE - 3..ONE + 3).filter(|&bits| value[0].allows(&bits.into())).collect();
    assert_eq!(allowed, [ONE - 1, ONE, ONE + 1]);
}
