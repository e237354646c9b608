// A GPU has no divide instruction, so
// a float estimate is refined.
unsigned long long quotient(
    unsigned long long a, unsigned long long b) {
  return a / b;
}
