; Two rows of pixels, blended and rounded. C works in wide
; lanes, but the core can average bytes: one packet, where
; LLVM 22 has five.
define <8 x i8> @blend(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %sum = add <8 x i16> %x, %y
  %more = add <8 x i16> %sum, splat (i16 1)
  %half = lshr <8 x i16> %more, splat (i16 1)
  %mean = trunc <8 x i16> %half to <8 x i8>
  ret <8 x i8> %mean
}
