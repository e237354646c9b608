// One pair, twice. Try SSE2, which
// lacks movddup, and XOP, which has a
// better way.
typedef float floats
  __attribute__((vector_size(16)));

floats pair(float re, float im) {
  return (floats){re, im, re, im};
}
