// Eight 16-bit lanes, reversed. Each
// subtarget has its own way.
typedef short shorts
  __attribute__((vector_size(16)));

shorts reverse(shorts v) {
  return __builtin_shufflevector(
    v, v, 7, 6, 5, 4, 3, 2, 1, 0);
}
