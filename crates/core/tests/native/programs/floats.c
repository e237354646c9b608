// Floats that the runtime computes with, and conversions of integers that are wider than a register.
#include <stdio.h>

#define APART __attribute__((noinline))
#define SHOW(...) { __auto_type value = (__VA_ARGS__); show(#__VA_ARGS__, &value, sizeof value); }
typedef _Float16 Halves __attribute__((vector_size(8)));

APART static void show(const char *what, const void *value, int size) {
  while (size--) printf("%02x", ((const unsigned char *)value)[size]);
  printf(" %s\n", what);
}

APART _Float16 blend(_Float16 a, int count, _Float16 b) { return a * count - b / 3; }
APART Halves squares(Halves a) { return a * a; }
APART __float128 series(__float128 a, int count, __float128 b) { return a < b ? a / count + b : -a * b - count; }

APART void convert(long long n) {
  unsigned long long u = n;
  SHOW((double)n) SHOW((float)n) SHOW((double)u) SHOW((float)u) SHOW((double)(unsigned)u) SHOW((float)(unsigned)u)
  SHOW((long long)((double)n / 3)) SHOW((long long)((float)n / 5)) SHOW((unsigned long long)((double)u * 0.99))
  SHOW((unsigned)((unsigned)u * 0.99)) SHOW((unsigned long long)((float)u * 0.9f))
  SHOW(blend(n % 1000, n % 7, 0.1)) SHOW((_Float16)((double)(n % 9999) / 7)) SHOW(squares((Halves){n % 9, 0.3, -2, n % 500}))
  SHOW(series(n, 7, u >> 9)) SHOW((long long)series(n >> 3, 3, 1)) SHOW((double)series(0.1f, n, u)) SHOW(__builtin_fabsf128(n) == n)
}

int main(void) {
  // A tie for a float, with a last bit that a double would lose.
  convert((1ll << 60) + (1ll << 36) + 1);
  convert(-(1ll << 60) - (1ll << 36) - 1);
  unsigned long long seed = 1;
  for (int round = 0; round < 256; round++) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    convert((long long)seed >> round % 64);
  }
}
