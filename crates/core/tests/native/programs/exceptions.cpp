// Throws through frames that keep values in registers, own objects, and grow.
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
  std::string name;
  ~Noisy() { std::printf("~%s\n", name.c_str()); }
};

struct Refusal : std::runtime_error {
  int code;
  explicit Refusal(int code) : std::runtime_error("refused " + std::to_string(code)), code(code) {}
};

[[gnu::noinline]] std::string descend(int depth, int kind) {
  Noisy noisy{"level " + std::to_string(depth)};
  if (depth > 0) return descend(depth - 1, kind) + noisy.name;
  switch (kind) {
    case 0: throw Refusal(42);
    case 1: throw 7;
    case 2: return std::vector<std::string>(2).at(5);
    case 3: throw 2.5;
    default: return "calm ";
  }
}

[[gnu::noinline]] long relay(int kind, long a, double b) {
  auto owned = std::unique_ptr<Noisy>(new Noisy{"owned"});
  char *room = static_cast<char *>(__builtin_alloca(16 + kind));
  long kept = a * 3, more = std::snprintf(room, 16, "%ld", a);
  try {
    kept += descend(2, kind).size();
    more += descend(0, kind + 1).size();
  } catch (int number) {
    return kept + more * number + b + room[0];
  } catch (const Refusal &refusal) {
    std::printf("passing on %d after %ld\n", refusal.code, kept);
    throw;
  }
  return kept - more;
}

int main() {
  std::map<std::string, int> seen;
  std::function<long(int)> attempt = [&](int kind) { return relay(kind, seen.size() + 11, kind * 1.5); };
  for (int kind = 0; kind < 6; kind++) {
    try {
      std::printf("gave %ld\n", attempt(kind));
    } catch (const std::exception &error) {
      seen[error.what()] += kind;
    } catch (...) {
      seen["something else"]++;
    }
  }
  for (const auto &[what, count] : seen) std::printf("%s: %d\n", what.c_str(), count);
}
