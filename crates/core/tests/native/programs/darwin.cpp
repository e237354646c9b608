// Data, tables, stubs and landing pads, with no header.
extern int elsewhere;
static int counts[100];
const char *names[] = {"one", "two"};
__attribute__((weak)) double scale = 1.5;
int step(int);
struct Guard { ~Guard(); };
Guard early;

extern "C" int pick(int key, float weight) {
  Guard guard;
  try {
    switch (key) {
      case 0: return step(elsewhere);
      case 1: return counts[step(1)]++;
      case 2: return weight * 2.5f * scale;
      case 3: return *names[step(3)];
      case 4: return step(step(4));
    }
  } catch (int thrown) {
    return thrown;
  }
  return -1;
}
