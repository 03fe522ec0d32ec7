/// Lua's own interface. <lua.hpp> would give it C linkage, which a Lua that is built as C++ need not have.
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
