unsigned mix(unsigned a, unsigned b) {
  unsigned sum = a + b;
  unsigned gap = a - b;
  unsigned both = a & b;
  unsigned one = a ^ b;
  unsigned x = sum*gap + both*one;
  unsigned y = sum*both - gap*one;
  return x ^ y;
}
