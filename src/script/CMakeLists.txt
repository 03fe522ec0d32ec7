# Built as C++, Lua raises errors as exceptions, so the destructors in the bindings run.
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET GLOBAL lua5.4-c++)
diorama_layer(script
  PUBLIC diorama::runtime
  PRIVATE PkgConfig::LUA)
