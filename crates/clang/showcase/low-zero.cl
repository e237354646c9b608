// The constant's low half is zero, so
// only the high half is added.
ulong by_constant(ulong a) {
  return a + (3UL << 32);
}

// Here the low half is only known to
// be zero. Turn on
// amdgpu.add64.known-low-zero.
ulong known(ulong a, uint b) {
  ulong high = (ulong)b << 32;
  return a + high;
}
