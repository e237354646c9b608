; -mattr=+sse2
define i24 @"promote.binary"(i24 %a, i24 %b) {
  %udiv = udiv i24 %a, %b
  ret i24 %udiv
}

; -mattr=+sse2
define i24 @"promote.unary"(i24 %a) {
  %ctpop = call i24 @llvm.ctpop.i24(i24 %a)
  ret i24 %ctpop
}

; -mattr=+sse2
define i24 @"promote.select"(i24 %a, i24 %b, i1 %c) {
  %select = select i1 %c, i24 %a, i24 %b
  ret i24 %select
}

; -mattr=+sse2
define i1 @"promote.icmp.signed"(i24 %a, i24 %b) {
  %slt = icmp slt i24 %a, %b
  ret i1 %slt
}

; -mattr=+sse2
define i1 @"promote.icmp"(i24 %a, i24 %b) {
  %ult = icmp ult i24 %a, %b
  ret i1 %ult
}

; -mattr=+sse2
define i24 @"promote.ctlz"(i24 %a) {
  %ctlz = call i24 @llvm.ctlz.i24(i24 %a, i1 false)
  ret i24 %ctlz
}

; -mattr=+sse2
define i24 @"promote.cttz"(i24 %a) {
  %cttz = call i24 @llvm.cttz.i24(i24 %a, i1 false)
  ret i24 %cttz
}

; -mattr=+sse2
define i48 @"promote.reverse"(i48 %a) {
  %bswap = call i48 @llvm.bswap.i48(i48 %a)
  ret i48 %bswap
}

; -mattr=+sse2
define float @"promote.to-float"(i24 %a) {
  %uitofp = uitofp i24 %a to float
  ret float %uitofp
}

; -mattr=+sse2
define i24 @"promote.from-float"(float %a) {
  %fptoui = fptoui float %a to i24
  ret i24 %fptoui
}
