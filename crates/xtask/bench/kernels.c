/* Loops of the kinds that people paste. Each takes room for results, two inputs and a length of up to 1,024. */
#include <stddef.h>
#include <stdint.h>
#define FOR(i, n) for (int i = 0; i < (n); i++)
#define LOWER(x, y) ((x) < (y) ? (x) : (y))
#define UPPER(x, y) ((x) > (y) ? (x) : (y))
#define WITHIN(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

void fade(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) { FOR(i, n) out[i] = (x[i] * 200 + y[i] * 56 + 128) >> 8; }

void brighten(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) { FOR(i, n) out[i] = LOWER(x[i] + y[i], 255); }

void darken(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) { FOR(i, n) out[i] = UPPER(x[i] - y[i], 0); }

void midpoint(uint16_t *restrict out, const uint16_t *x, const uint16_t *y, int n) { FOR(i, n) out[i] = (1 + y[i] + x[i]) / 2; }

void changes(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) { FOR(i, n) out[i] = x[i] > y[i] ? x[i] - y[i] : y[i] - x[i]; }

void squared_error(uint32_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  uint32_t error = 0;
  FOR(i, n) error += (x[i] - y[i]) * (x[i] - y[i]);
  *out = error;
}

void checksum(uint32_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  uint32_t total = 0;
  FOR(i, n) total += x[i];
  *out = total;
}

void quantised_dot(int *restrict out, const uint8_t *x, const int8_t *y, int n) {
  int total = 0;
  FOR(i, n) total += x[i] * y[i];
  *out = total;
}

void volume(int16_t *restrict out, const int16_t *x, const int16_t *y, int n) { FOR(i, n) out[i] = (x[i] * y[i] + 0x4000) >> 15; }

void scale(uint16_t *restrict out, const uint16_t *x, const uint16_t *y, int n) { FOR(i, n) out[i] = x[i] * 40000u >> 16; }

void to_samples(int16_t *restrict out, const int *x, const int *y, int n) { FOR(i, n) out[i] = WITHIN(x[i] >> 14, -32768, 32767); }

void to_mono(int16_t *restrict out, const int16_t *x, const int16_t *y, int n) { FOR(i, n) out[i] = (x[2 * i] + x[2 * i + 1]) >> 1; }

void split_pairs(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) { FOR(i, n) out[i] = x[2 * i], out[2048 + i] = x[2 * i + 1]; }

void add_alpha(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  FOR(i, n) out[4 * i] = x[i], out[4 * i + 1] = y[i], out[4 * i + 2] = x[i], out[4 * i + 3] = 255;
}

void zip_floats(float *restrict out, const float *x, const float *y, int n) { FOR(i, n) out[2 * i] = x[i] + y[i], out[2 * i + 1] = x[i] - y[i]; }

void lengths(float *restrict out, const float *x, const float *y, int n) {
  FOR(i, n) out[i] = x[3 * i] * x[3 * i] + x[3 * i + 1] * x[3 * i + 1] + x[3 * i + 2] * x[3 * i + 2];
}

void rectify(float *restrict out, const float *x, const float *y, int n) { FOR(i, n) out[i] = x[i] > 0 ? x[i] : 0.125f * x[i] - y[i]; }

void to_floats(float *restrict out, const int16_t *x, const int16_t *y, int n) { FOR(i, n) out[i] = x[i] * (1.0f / 32768); }

void decay(double *restrict out, const double *x, const int *y, int n) {
  double level = 0;
  FOR(i, n) out[i] = level = level * 0.5 + x[i] * (y[i] >> 28);
}

void reverse(uint32_t *restrict out, const uint32_t *x, const uint32_t *y, int n) { FOR(i, n) out[i] = __builtin_bswap32(x[n - 1 - i]); }

void by_ten(uint16_t *restrict out, const uint16_t *x, const uint16_t *y, int n) { FOR(i, n) out[i] = x[i] / 10 + y[i] % 10; }

void count_above(int *restrict out, const int16_t *x, const int16_t *y, int n) {
  int count = 0;
  FOR(i, n) count += x[i] > y[i];
  *out = count;
}

void extremes(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  uint8_t low = 255, high = 0;
  FOR(i, n) low = LOWER(low, x[i]), high = UPPER(high, x[i]);
  out[0] = low, out[1] = high;
}

void best_index(int *restrict out, const int *x, const int *y, int n) {
  int best = 0;
  FOR(i, n) if (x[i] > x[best]) best = i;
  *out = best;
}

void transpose(int *restrict out, const int *x, const int *y, int n) {
  int side = LOWER(n, 30);
  FOR(row, side) FOR(column, side) out[column * side + row] = x[row * side + column];
}

void blur(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) { FOR(i, n) out[i] = (x[i] + 4 * x[i + 1] + 6 * x[i + 2] + 4 * x[i + 3] + x[i + 4]) / 16; }

void fnv(uint64_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  uint64_t state = 0xcbf29ce484222325;
  FOR(i, n) state = (state ^ x[i]) * 0x100000001b3;
  *out = state;
}

void adler(uint32_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  uint32_t low = 1, high = 0;
  FOR(i, n) low = (low + x[i]) % 65521, high = (high + low) % 65521;
  *out = high << 16 | low;
}

void long_difference(uint64_t *restrict out, const uint64_t *x, const uint64_t *y, int n) {
  uint64_t borrow = 0;
  FOR(i, n) {
    uint64_t first = x[i] - y[i];
    out[i] = first - borrow;
    borrow = (x[i] < y[i]) | (first < borrow);
  }
}

void long_product(uint32_t *restrict out, const uint32_t *x, const uint32_t *y, int n) {
  uint64_t carry = 0;
  FOR(i, n) carry += (uint64_t)x[i] * y[0] + out[i], out[i] = carry, carry >>= 32;
}

void population(int *restrict out, const uint64_t *x, const uint64_t *y, int n) {
  int count = 0;
  FOR(i, n) count += __builtin_popcountll(x[i] ^ y[i]);
  *out = count;
}

void to_hex(char *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  FOR(i, n) out[2 * i] = "0123456789abcdef"[x[i] >> 4], out[2 * i + 1] = "0123456789abcdef"[x[i] & 15];
}

void run_lengths(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  for (int i = 0, run; i < n; i += run) {
    for (run = 1; i + run < n && x[i + run] >> 6 == x[i] >> 6; run++) {}
    *out++ = run, *out++ = x[i];
  }
}

void varints(uint8_t *restrict out, const uint32_t *x, const uint8_t *y, int n) {
  FOR(i, n) {
    uint32_t rest = x[i] >> (y[i] & 31);
    for (; rest > 127; rest >>= 7) *out++ = rest | 128;
    *out++ = rest;
  }
}

void merge_runs(int *restrict out, const int *x, const int *y, int n) {
  for (int i = 0, j = 0; i + j < n;) *out++ = x[i] < y[j] ? x[i++] : y[j++];
}

void sift(int *restrict out, const int *x, const int *y, int n) {
  FOR(i, n) {
    int at = i;
    for (; at > 0 && out[(at - 1) / 2] < x[i]; at = (at - 1) / 2) out[at] = out[(at - 1) / 2];
    out[at] = x[i];
  }
}

void divisors(uint32_t *restrict out, const uint16_t *x, const uint16_t *y, int n) {
  FOR(i, n / 8) {
    uint32_t a = x[i], b = y[i];
    while (b) { uint32_t rest = a % b; a = b, b = rest; }
    out[i] = a;
  }
}

void knapsack(int *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  FOR(i, LOWER(n, 20)) for (int room = 200; room >= x[i] / 4 + 1; room--) out[room] = UPPER(out[room], out[room - x[i] / 4 - 1] + y[i]);
}

void best_stretch(int *restrict out, const int8_t *x, const int8_t *y, int n) {
  int best = 0, here = 0;
  FOR(i, n) here = UPPER(here + x[i], 0), best = UPPER(best, here);
  *out = best;
}

void sieve(uint8_t *restrict out, const uint8_t *x, const uint8_t *y, int n) {
  FOR(i, n) out[i] = 1;
  for (int p = 2; p * p < n; p++) if (out[p]) for (int m = p * p; m < n; m += p) out[m] = 0;
}

void escape_time(int *restrict out, const float *x, const float *y, int n) {
  FOR(i, n / 8) {
    float re = 0, im = 0;
    int steps = 0;
    for (; steps < 20 && re * re + im * im < 4; steps++) { float next = re * re - im * im + x[i] / 8; im = 2 * re * im + y[i] / 8, re = next; }
    out[i] = steps;
  }
}

void where_set(int *restrict out, const int *x, const int *y, int n) { FOR(i, n) if (y[i] > 0) out[i] = x[i] + 1; }
