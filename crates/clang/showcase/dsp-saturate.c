// The DSP subtracts with saturation
// in one instruction.
int clamped(int a, int b) {
  return __builtin_elementwise_sub_sat(a, b);
}
