// Variadic functions, frames that grow, tables of jumps, tail calls and structures by value.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef float Lanes __attribute__((vector_size(16)));
typedef struct { char tag; double weight; int rest[9]; } Record;

APART double sum(const char *kinds, double start, ...) {
  va_list list, again;
  va_start(list, start);
  va_copy(again, list);
  for (; *kinds; kinds++)
    start += *kinds == 'i' ? va_arg(list, int) : *kinds == 'l' ? va_arg(list, long long) : *kinds == 'd' ? va_arg(list, double)
           : *kinds == 'v' ? va_arg(list, Lanes)[2] : va_arg(list, Record).weight;
  vprintf("%d %f\n", again);
  va_end(again);
  va_end(list);
  return start;
}

APART int growing(int count) {
  _Alignas(64) char aligned[64] = "aligned";
  int total = (long)aligned % 64;
  for (int round = 1; round < count; round++) {
    char text[8 * round + 24];
    total += snprintf(text, sizeof text, "%s %d %d %d %d %d", aligned, round, 1, 2, 3, 4) + strlen(text);
  }
  return total;
}

APART int interpret(const unsigned char *code) {
  static const void *const places[] = {&&add, &&twice, &&choose, &&stop};
  int value = 1;
  goto *places[*code++];
add:
  value += *code++;
  goto *places[*code++];
twice:
  value *= 2;
  goto *places[*code++];
choose:
  switch (value % 9) {
    case 0: value = growing(3); break;
    case 1: value ^= 85; break;
    case 2: case 7: value = value * value; break;
    case 3: value -= 40; break;
    case 5: value /= 3; break;
    case 6: puts("six"); break;
  }
  goto *places[*code++];
stop:
  return value;
}

APART Record changed(Record record, long long by, float more) {
  record.weight += more;
  record.rest[8] = by / 7 + by % 1000;
  return record;
}

static int odd(int left, int a, int b, int c, int d, int e, int f, int g);
APART static int even(int left, int a, int b, int c, int d, int e, int f, int g) {
  if (!left) return a + 2 * b + 3 * f + 5 * g;
  __attribute__((musttail)) return odd(left - 1, g, a, b, c, d, e, f + 1);
}
APART static int odd(int left, int a, int b, int c, int d, int e, int f, int g) {
  if (!left) return -g;
  __attribute__((musttail)) return even(left - 1, b, a, d, c, f, g, e);
}

APART int apply(int (*function)(int), int count) { return function(count + 1); }

APART int returns_to(void *caller) {
  void **frame = __builtin_frame_address(0);
  return frame[1] == __builtin_return_address(0) && (char *)frame[1] > (char *)caller;
}

static jmp_buf way_out;
APART void leave(int with) { longjmp(way_out, with); }

int main(int count, char **arguments) {
  Record record = {'r', 2.5, {1}};
  printf("%f\n", sum("idlvrddddddddiiiiiil", 1, 2, 3.5, 1ll << 40, (Lanes){1, 2, 3, 4}, record, 1., 2., 3., 4., 5., 6., 7., 8., 1, 2, 3, 4, 5, 6, -9ll));
  printf("%d %d\n", growing(count + 5), apply(growing, count));
  for (unsigned char start = 0; start < 12; start++) printf("%d\n", interpret((unsigned char[]){0, start, 2, 1, 2, 3}));
  record = changed(changed(record, -123456789012345 * count, 0.25), 1ll << (40 + count), 4);
  printf("%f %d %d\n", record.weight, record.rest[8], even(10000000 * count, 1, 2, 3, 4, 5, 6, 7));
  volatile int visits = 0;
  if (setjmp(way_out) < 3) leave(++visits);
  printf("%d %d\n", visits, returns_to(main));
}
