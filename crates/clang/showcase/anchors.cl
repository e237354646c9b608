// No offset field holds these
// distances, but one 64-bit add can
// serve two loads. Compare gfx1010
// with gfx1100.
int three_loads(global const int *base) {
  int a = base[2250];
  int b = base[1875];
  int c = base[3000];
  return a + b + c;
}
