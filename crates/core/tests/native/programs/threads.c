// Each atomic operation at each width, alone and then under contention.
#include <pthread.h>
#include <stdio.h>

#define ORDER __ATOMIC_SEQ_CST
#define SHOW(type, ...) { type old = (__VA_ARGS__); printf("%s: %llx %llx\n", #__VA_ARGS__, (long long)old, (long long)(*cell >> 4 * sizeof old)); }
#define CHANGE(type, name) SHOW(type, __atomic_fetch_##name(cell, by, ORDER)) SHOW(type, (__atomic_fetch_##name(cell, 93, ORDER), *cell))
#define WIDTH(name, type) \
  _Alignas(16) type shared_##name; \
  __attribute__((noinline)) void try_##name(type *cell, type by) { \
    type expected = by; \
    SHOW(type, (__atomic_store_n(cell, by * by, ORDER), __atomic_load_n(cell, __ATOMIC_ACQUIRE))) \
    SHOW(type, (__atomic_store_n(cell, ~by, __ATOMIC_RELEASE), __atomic_load_n(cell, ORDER))) \
    CHANGE(type, add) CHANGE(type, xor) CHANGE(type, sub) CHANGE(type, or) CHANGE(type, nand) CHANGE(type, and) \
    CHANGE(type, min) CHANGE(type, max) SHOW(type, __atomic_exchange_n(cell, by + 1, ORDER)) \
    SHOW(type, __atomic_compare_exchange_n(cell, &expected, 7, 0, ORDER, ORDER) + expected) \
    SHOW(type, __atomic_compare_exchange_n(cell, &expected, by << 3, 0, ORDER, ORDER) + expected) \
  }

WIDTH(byte, signed char) WIDTH(half, unsigned short) WIDTH(word, int) WIDTH(pair, long long)
#ifdef __x86_64__
WIDTH(quad, __int128)
#endif

static double total;
static _Thread_local int own[4] = {1, 2, 3, 4};
_Thread_local long long exported;

static void *work(void *start) {
  exported = (long)start;
  for (int round = 0; round < 100000; round++) {
    __atomic_fetch_add(&shared_byte, 1, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&shared_half, 3, __ATOMIC_RELAXED);
    exported += __atomic_fetch_xor(&shared_word, round, ORDER) == -1;
    __atomic_fetch_add(&shared_pair, 0x87654321, ORDER);
    __atomic_fetch_add(&total, 0.5, ORDER);
    own[round % 4] += round;
    __atomic_thread_fence(ORDER);
  }
  return (void *)(long)(own[(long)start] + exported);
}

int main(void) {
  try_byte(&shared_byte, -77);
  try_half(&shared_half, 0xbeef);
  try_word(&shared_word, 0x1234);
  try_pair(&shared_pair, 0x87654321);
#ifdef __x86_64__
  try_quad(&shared_quad, 0x7654321087654321);
#endif
  pthread_t threads[3];
  for (long at = 0; at < 3; at++) pthread_create(&threads[at], 0, work, (void *)at);
  for (int at = 0; at < 3; at++) {
    void *result;
    pthread_join(threads[at], &result);
    printf("%ld\n", (long)result);
  }
  printf("%d %d %d %llx %f %d\n", shared_byte, shared_half, shared_word, shared_pair, total, own[3]);
}
