// 17 volatile loads must come in
// their order, and the first is used
// last. There are 16 vector
// registers.
float crowded(volatile float *in) {
  float a = *in, b = *in, c = *in, d = *in;
  float e = *in, f = *in, g = *in, h = *in;
  float i = *in, j = *in, k = *in, l = *in;
  float m = *in, n = *in, o = *in, p = *in;
  float last = *in;
  last = last / p / o / n / m / l / k / j / i;
  return last / h / g / f / e / d / c / b / a;
}
