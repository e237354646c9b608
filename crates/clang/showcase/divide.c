// Dividing takes tens of cycles, and
// multiplying three. Try 7, which
// needs one more bit, and 8, which
// needs only a shift.
unsigned tenth(unsigned n) {
  return n / 10;
}
