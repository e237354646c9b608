/* Prints a line for each kernel: its name, a hash of its results, and the least nanoseconds that 100 calls took. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { BYTES = 16384, LENGTH = 1024, CALLS = 100, ROUNDS = 20 };
enum kind { BITS, FLOATS, DOUBLES };
typedef void kernel(void *, const void *, const void *, int);

/* The gaps keep a store from looking like a load 4,096 bytes away. */
static struct { _Alignas(64) unsigned char out[BYTES + 192], x[BYTES + 320], y[BYTES]; } memory;

static void fill(unsigned char *buffer, enum kind kind, uint64_t seed) {
  for (int at = 0; at < BYTES; at += 8) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    /* Small whole numbers, whose sums do not depend on their order. */
    float floats[] = {(int)(seed >> 60) - 8, (int)(seed >> 56 & 15) - 8};
    double whole = floats[0];
    uint64_t bits = seed ^ seed >> 29;
    memcpy(buffer + at, kind == FLOATS ? (void *)floats : kind == DOUBLES ? (void *)&whole : &bits, 8);
  }
}

static void measure(const char *name, kernel *subject, enum kind x, enum kind y) {
  memset(memory.out, 0, BYTES), fill(memory.x, x, 1), fill(memory.y, y, 2);
  uint64_t hash = 0;
  for (int n = 0; n <= LENGTH; n += n / 2 + 1) {
    subject(memory.out, memory.x, memory.y, n);
    for (int at = 0; at < BYTES; at++) hash = hash * 31 + memory.out[at];
  }
  double least = 1e18;
  for (int round = 0; round < ROUNDS; round++) {
    struct timespec from, to;
    clock_gettime(CLOCK_MONOTONIC, &from);
    for (int call = 0; call < CALLS; call++) subject(memory.out, memory.x, memory.y, LENGTH);
    clock_gettime(CLOCK_MONOTONIC, &to);
    double time = 1e9 * (to.tv_sec - from.tv_sec) + (to.tv_nsec - from.tv_nsec);
    if (time < least) least = time;
  }
  printf("%s %llx %f\n", name, (unsigned long long)hash, least);
}

#define KERNEL(name, x, y) kernel name;
#include "kernels.list"
#undef KERNEL

int main(void) {
#define KERNEL(name, x, y) measure(#name, name, x, y);
#include "kernels.list"
}
