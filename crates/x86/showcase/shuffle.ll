; Eight 16-bit lanes, reversed.
; Each subtarget has its own way.
define <8 x i16> @reverse(<8 x i16> %v) {
  %r = shufflevector <8 x i16> %v, <8 x i16> poison,
         <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <8 x i16> %r
}
