// Runs workload.lua, which checks its own results.
#include "check.h"
#include "lauxlib.h"
#include "lualib.h"

int main(int argc, char **argv) {
  CHECK(argc == 3);
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  if (luaL_dofile(lua, join_path(argv[1], "workload.lua"))) {
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    return 1;
  }
  CHECK(lua_toboolean(lua, -1));
  lua_close(lua);
  puts("ok");
}
