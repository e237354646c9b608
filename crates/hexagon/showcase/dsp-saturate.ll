; The DSP subtracts with saturation in one instruction.
; LLVM 22 spells it out, in four packets.
define i32 @clamped(i32 %a, i32 %b) {
  %d = call i32 @llvm.ssub.sat.i32(i32 %a, i32 %b)
  ret i32 %d
}
