; -mattr=+avx
define double @"x86.schedule.critical-first"(ptr %out, i64 %a, i64 %b, double %x, double %y) {
  %v0 = add i64 %a, %b
  %p0 = getelementptr i64, ptr %out, i64 0
  store i64 %v0, ptr %p0
  %v1 = sub i64 %a, %b
  %p1 = getelementptr i64, ptr %out, i64 1
  store i64 %v1, ptr %p1
  %v2 = xor i64 %a, %b
  %p2 = getelementptr i64, ptr %out, i64 2
  store i64 %v2, ptr %p2
  %v3 = and i64 %a, %b
  %p3 = getelementptr i64, ptr %out, i64 3
  store i64 %v3, ptr %p3
  %v4 = or i64 %a, %b
  %p4 = getelementptr i64, ptr %out, i64 4
  store i64 %v4, ptr %p4
  %v5 = mul i64 %a, %b
  %p5 = getelementptr i64, ptr %out, i64 5
  store i64 %v5, ptr %p5
  %quotient = fdiv double %x, %y
  ret double %quotient
}
