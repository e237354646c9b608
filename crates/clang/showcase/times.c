// A full 32-bit multiplication is
// slow on the GPU. Try 8, or mask x
// to 24 bits first.
unsigned times7(unsigned x) {
  return x * 7;
}
