; flags:
; flags: -mattr=+sse4.1
; Only the first RUN line counts, and only when there are no flags.
; RUN: llc < %s -mtriple=x86_64-- -mattr=+avx2 | FileCheck %s
; RUN: llc < %s -mtriple=x86_64-- -mattr=+xop | FileCheck %s
define <4 x i32> @product(<4 x i32> %a, <4 x i32> %b) nounwind {
  %product = mul <4 x i32> %a, %b
  ret <4 x i32> %product
}
