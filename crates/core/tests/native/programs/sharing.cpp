// Compiled twice, with FIRST and with SECOND, into one program.
#include <cstdio>

inline int made = (std::puts("made once"), 7);
__attribute__((tls_model("initial-exec"))) inline thread_local int calls;
extern const int __start_plugins[], __stop_plugins[];
int other();

#ifdef FIRST
__attribute__((retain, used, section("plugins"))) static const int plugin = 1;
int main() {
  calls += 1;
  int theirs = other();
  std::printf("%d %d %d %d\n", made, theirs, calls, int(__stop_plugins - __start_plugins));
}
#else
__attribute__((retain, used, section("plugins"))) static const int plugin = 2;
__attribute__((constructor(101))) static void early() { std::puts("early"); }
int other() {
  calls += 2;
  return made;
}
#endif
