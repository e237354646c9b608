// A template leaves no trace in the
// code.
#include <algorithm>

template <int Low, int High>
int held(int x) {
  return std::clamp(x, Low, High);
}

int to_byte(int level, int gain) {
  int scaled = level * gain / 16;
  return held<0, 255>(scaled);
}
