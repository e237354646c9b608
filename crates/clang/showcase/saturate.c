// A difference that stops at the ends
// of its range. SSE2 cannot compare
// 64-bit lanes, but sign bits alone
// show overflow.
typedef long long longs
  __attribute__((vector_size(16)));

longs clamped(longs a, longs b) {
  return __builtin_elementwise_sub_sat(a, b);
}
