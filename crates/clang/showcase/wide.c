// No register holds 128 bits, so each
// value is two halves, joined by a
// carry. Try *.
typedef unsigned _BitInt(128) u128;

u128 wide(u128 a, u128 b) {
  return a + b;
}
