; flags: -mattr=+sse4.1
; 128 and above give 127, below -128 gives -128, and a NaN gives 0.
define i8 @to_byte(float %x) nounwind {
  %byte = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  ret i8 %byte
}
