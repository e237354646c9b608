//! Hexagon's variadic arguments, its own intrinsics, and its loop registers.

use crate::support::{agrees, errors, request};
use whyasm_core::compile;
use whyasm_hexagon::Emulator;
use whyasm_hexagon::table::{Kind, Operand, Piece, ROWS};
use whyasm_judge::cpu::run_on_bytes;

const VARIADIC: &str = "
define void @copy(ptr %out, i64 %named, ...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, i64
  %c = va_arg ptr %list, i32
  %d = va_arg ptr %list, double
  %all = insertvalue {i32, i32, i64, double} poison, i32 %a, 0
  %all1 = insertvalue {i32, i32, i64, double} %all, i32 %c, 1
  %all2 = insertvalue {i32, i32, i64, double} %all1, i64 %b, 2
  %all3 = insertvalue {i32, i32, i64, double} %all2, double %d, 3
  store {i32, i32, i64, double} %all3, ptr %out
  ret void
}
define void @main(ptr %out) {
  call void (ptr, i64, ...) @copy(ptr %out, i64 9, i32 1, i64 12884901890, i32 4, double 0x0000000600000005)
  ret void
}";

#[test]
fn variadic_arguments_come_in_registers_only_on_linux() {
    for (triple, is_in_register) in [("hexagon-unknown-linux-musl", true), ("hexagon-unknown-elf", false)] {
        let report = compile(&request(&format!("-mtriple={triple}"), VARIADIC));
        assert_eq!(errors(&report), "");
        let mut bytes = [0; 24];
        run_on_bytes(&Emulator::new(&report.assembly), "main", &mut bytes, 0).unwrap();
        assert_eq!(bytes.iter().step_by(4).collect::<Vec<_>>(), [&1, &4, &2, &3, &5, &6], "on {triple}");
        let has_slot = report.assembly.contains("memw(r29+#0) = #1\n");
        assert_eq!(has_slot, !is_in_register, "on {triple}:\n{}", report.assembly);
    }
}

#[test]
fn each_intrinsic_becomes_its_instruction() {
    let lines = include_str!("../../../hexagon/tables/intrinsics.table").lines().filter(|line| !line.starts_with('#'));
    let plain =
        lines.filter_map(|line| line.strip_suffix('|')?.split_once('|')).map(|(name, row)| (name.trim(), row.trim()));
    let find = |name| ROWS.iter().find(|row| row.name == name);
    let ty = |operand: &Operand| if operand.kind == Kind::Pair { "i64" } else { "i32" };
    let (mut source, mut wanted) = (String::new(), Vec::new());
    for (name, row) in plain.map(|(name, row)| (name, find(row).unwrap_or_else(|| panic!("there is no {row}")))) {
        let inputs = row.syntax.operands.iter().filter(|operand| operand.is_read() || operand.range().is_some());
        let spell =
            |it: &Operand| if it.range().is_some() { "i32 4".to_owned() } else { format!("{} %{}", ty(it), it.name) };
        let (arguments, result): (Vec<_>, _) = (inputs.map(spell).collect(), ty(&row.syntax.operands[0]));
        let params: Vec<_> = arguments.iter().filter(|argument| argument.contains('%')).cloned().collect();
        let call = format!("call {result} @llvm.hexagon.{name}({})", arguments.join(", "));
        source += &format!("define {result} @{name}({}) {{\n%r = {call}\nret {result} %r\n}}\n", params.join(", "));
        let texts =
            row.syntax.pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(*text) } else { None });
        // A pair may be made with two moves instead.
        wanted.extend(texts.filter(|text| text.contains('(') && !text.contains("combine")).map(|text| (name, text)));
    }
    let report = compile(&request("--target hexagon -O0", &source));
    assert_eq!(errors(&report), "");
    for (name, text) in wanted {
        let code = report.assembly.split(&format!("\n{name}:")).nth(1).unwrap().split(".Lfunc_end").next().unwrap();
        assert!(code.contains(text), "{name} has no `{text}`:{code}");
    }
}

#[test]
fn a_constant_past_its_field_is_an_error() {
    let source = "define i32 @f(i32 %a) {\n%r = call i32 @llvm.hexagon.S2.asl.i.r(i32 %a, i32 32)\nret i32 %r\n}";
    assert!(errors(&compile(&request("--target hexagon", source))).contains("out of its range"));
}

#[test]
fn a_hardware_loop_is_set_up_after_the_calls_that_give_its_first_values() {
    let source = "define i32 @f(i32 %a, i32 %b) {
    entry:
      %first = udiv i32 %a, %b
      br label %round
    round:
      %count = phi i32 [ 0, %entry ], [ %next, %round ]
      %value = phi i32 [ %first, %entry ], [ %r, %round ]
      %r = mul i32 %value, %a
      %next = add i32 %count, 1
      %goes_on = icmp ne i32 %next, 5
      br i1 %goes_on, label %round, label %done
    done:
      ret i32 %r
    }";
    assert!(compile(&request("--target hexagon", source)).assembly.contains("endloop0"));
    agrees("--target hexagon", source);
}
