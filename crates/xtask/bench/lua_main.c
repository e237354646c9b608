/* Runs a script of calls, sorting, strings, floats, coroutines and errors. */
#include "lauxlib.h"
#include "lualib.h"

static const char *WORK =
    "local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end\n"
    "print(fibonacci(32))\n"
    "local list = {}\n"
    "for i = 1, 200000 do list[i] = i * 7919 % 100003 end\n"
    "table.sort(list, function(a, b) return a > b end)\n"
    "local words = {}\n"
    "for i = 1, 100000 do words[i] = ('%x-%d'):format(list[i], i) end\n"
    "print(select(2, table.concat(words, ' '):gsub('%a+', string.upper)))\n"
    "local sum = 0\n"
    "for i = 1, 5000000 do sum = sum + (i % 7 - 3) / (i + 0.5) end\n"
    "print(('%.9f'):format(sum))\n"
    "local next_square = coroutine.wrap(function() for i = 1, math.huge do coroutine.yield(i * i) end end)\n"
    "for i = 1, 300000 do sum = next_square() end\n"
    "print(sum, pcall(error, 'caught'))\n";

int main(void) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  return luaL_dostring(state, WORK);
}
