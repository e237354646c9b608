// Two rows of pixels, blended and
// rounded. C works in int, but the
// core can average bytes.
void blend(unsigned char *restrict a,
           const unsigned char *b) {
  a = __builtin_assume_aligned(a, 8);
  b = __builtin_assume_aligned(b, 8);
#pragma clang loop vectorize_width(8)
  for (int i = 0; i < 1024; i++)
    a[i] = (a[i] + b[i] + 1) >> 1;
}
