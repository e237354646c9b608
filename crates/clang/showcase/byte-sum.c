// The sum of many bytes. No lane is
// wanted by itself, so psadbw adds
// eight at once.
int total(const unsigned char *x) {
  int sum = 0;
#pragma clang loop vectorize_width(8)
  for (int i = 0; i < 1024; i++)
    sum += x[i];
  return sum;
}
