use crate::{body, function, parse_clean};
use whyasm_ir::{BinaryOp, BlockId, Call, ConstKind, Extension, Flags, InstId, InstKind, Module, Name, Tail, Value};

fn call(module: &Module, index: usize) -> &Call {
    let InstKind::Call(call) = &body(module, "f").insts[index].kind else { panic!("not a call") };
    call
}

#[test]
fn forward_references_numbers_and_spans() {
    let text = "\u{feff}define i32 @f(i32, i32 %5) {\r
          br label %\"the loop\" ; comment\r
        \"the\\20loop\":\r
          %i = phi i32 [ %0, %6 ], [ %9, %\"the loop\" ], !dbg !3\r
            #dbg_value(i32 %i, !1, !DIExpression(DW_OP_deref), !2)\r
          %9 = add nuw nsw i32 %i, /* step */ %5, !dbg !3, !note !{!\"x\"}\r
          icmp eq i32 %9, 0\r
          br i1 %10, label %11, label %\"the loop\"\r
          ret i32 %9\r
        }\r\n";
    let module = parse_clean(text);
    let f = body(&module, "f");
    assert_eq!(f.param_names, [Name::Number(0), Name::Number(5)]);
    assert_eq!((f.blocks[0].name, f.blocks[2].name), (Name::Number(6), Name::Number(11)));
    assert_eq!(f.blocks[1].insts, 1..5);
    let entries = vec![(Value::Param(0), BlockId(0)), (Value::Inst(InstId(2)), BlockId(1))];
    assert_eq!(f.insts[1].kind, InstKind::Phi(entries));
    assert!(matches!(f.insts[1].name, Name::Written(span) if span.text(text) == "i"));
    assert_eq!(f.insts[2].kind, InstKind::Binary(BinaryOp::Add, Value::Inst(InstId(1)), Value::Param(1)));
    assert!(f.insts[2].flags.has(Flags::NUW) && f.insts[2].flags.has(Flags::NSW));
    assert_eq!(f.insts[2].span.text(text), "%9 = add nuw nsw i32 %i, /* step */ %5");
    assert_eq!(f.insts[4].kind, InstKind::CondBr(Value::Inst(InstId(3)), BlockId(2), BlockId(1)));
}

#[test]
fn result_types() {
    for (instruction, expected) in [
        ("icmp samesign ult <2 x i8> %v, %v", "<2 x i1>"),
        ("fcmp fast true float 1.0, 2.0", "i1"),
        ("shufflevector <2 x i8> %v, <2 x i8> poison, <3 x i32> <i32 3, i32 undef, i32 0>", "<3 x i8>"),
        ("extractelement <2 x i8> %v, i64 9", "i8"),
        ("extractvalue { i8, [2 x half] } undef, 1, 1, !dbg !0", "half"),
        ("getelementptr { i8, [2 x i8] }, ptr %p, <2 x i8> %v, <2 x i32> splat (i32 1), i8 0", "<2 x ptr>"),
        ("alloca i8, i64 4, align 8, addrspace(5)", "ptr addrspace(5)"),
        ("load volatile i8 addrspace(1)*, i8 addrspace(1)** %p", "ptr addrspace(1)"),
        ("bitcast <2 x i8> %v to half", "half"),
        ("call i32 (ptr, ...) %p(ptr %p, i8 1)", "i32"),
    ] {
        let module = parse_clean(&format!("define void @f(<2 x i8> %v, ptr %p) {{ %r = {instruction} ret void }}"));
        assert_eq!(module.types.display(body(&module, "f").insts[0].ty), expected);
    }
}

#[test]
fn calls_inherit_attributes_from_a_declaration_of_the_same_type() {
    let module = parse_clean(
        r#"define void @f(ptr %p) {
          %a = tail call cc10 noundef range(i8 0, 2) i8 (i8, ptr, ...) @g(i8 "odd"="one" 1, ptr novel(1) %p, i16 zeroext 2) #3 nounwind
          call void @g(i8 1, ptr nest %p)
          ret void
        }
        declare zeroext i8 @g(i8 signext inreg, ptr byval([3 x i32]) align 32, ...)"#,
    );
    let (matching, other) = (&call(&module, 0).signature, &call(&module, 1).signature);
    assert_eq!((call(&module, 0).tail, matching.convention.as_deref()), (Tail::May, Some("cc 10")));
    assert_eq!(matching.result.extension, Some(Extension::Zero));
    let extensions: Vec<_> = matching.params.iter().map(|param| param.extension).collect();
    assert_eq!(extensions, [Some(Extension::Sign), None, Some(Extension::Zero)]);
    assert!(matching.variadic && matching.params[0].inreg && matching.params[1].byval.is_some());
    assert_eq!(matching.params[1].align, None);
    assert_eq!((other.params[0].extension, other.params[1].byval, other.params[1].special), (None, None, Some("nest")));
}

#[test]
fn intrinsics_need_no_declaration_and_debug_calls_vanish() {
    let module = parse_clean(
        r#"define void @f(ptr %p) {
          call void @llvm.dbg.value(metadata <2 x i8> <i8 1, i8 2>, metadata !1, metadata !DIExpression(1, 2))
          call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
          %r = call i64 @llvm.read_register.i64(metadata !{!"rsp"})
          ret void
        }"#,
    );
    assert_eq!(body(&module, "f").insts.len(), 3);
    assert_eq!(function(&module, "llvm.assume").signature.params.len(), 1);
    let Value::Const(argument) = call(&module, 1).args[0] else { panic!("not a constant") };
    assert_eq!(module.constant(argument).kind, ConstKind::Other("metadata"));
}
