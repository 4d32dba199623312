// A run of Lua that is short enough for the interpreter, and prints its results.
#include "lauxlib.h"
#include "lualib.h"

static const char SCRIPT[] =
    "local values, words = {}, {}\n"
    "for n = 1, 60 do values[n] = n * 7919 % 61 - 30; words[n] = ('%s%03x'):format(('k'):rep(n % 3), n) end\n"
    "table.sort(values, function(a, b) return a > b end)\n"
    "local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end\n"
    "local text = table.concat(words, ','):gsub('k+(%x+)', function(digits) return tonumber(digits, 16) // -7 end)\n"
    "print(values[1], values[60], fibonacci(9), text:upper(), 2 ^ 0.5, -7 % 3, 5 ~ 9 << 2)\n"
    "print(pcall(error, 'caught'), string.unpack('<i2', string.pack('<i2', -300)))\n";

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_requiref(lua, "_G", luaopen_base, 1);
  luaL_requiref(lua, "string", luaopen_string, 1);
  luaL_requiref(lua, "table", luaopen_table, 1);
  int failed = luaL_dostring(lua, SCRIPT);
  lua_close(lua);
  return failed;
}
