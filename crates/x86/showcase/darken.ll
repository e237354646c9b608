; Pixels made darker, down to black. C does that in `int`,
; but bytes can stop at 0 by themselves: one instruction
; before the return, where LLVM 22 has 19.
define <8 x i8> @darken(<8 x i8> %pixels, <8 x i8> %shade) {
  %x = zext <8 x i8> %pixels to <8 x i32>
  %y = zext <8 x i8> %shade to <8 x i32>
  %d = sub nsw <8 x i32> %x, %y
  %held = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %d, <8 x i32> zeroinitializer)
  %r = trunc <8 x i32> %held to <8 x i8>
  ret <8 x i8> %r
}
