# The README's program. It links no GL, Qt or Lua; with every library on its link line kept, a test can tell.
add_executable(first_program first/main.cpp)
diorama_options(first_program)
target_link_libraries(first_program PRIVATE diorama::runtime)
target_link_options(first_program PRIVATE LINKER:--no-as-needed)

diorama_plugin(pulse plugin/plugin.cpp)

add_executable(selectors_example selectors/main.cpp)
diorama_options(selectors_example)
target_link_libraries(selectors_example PRIVATE diorama::runtime)

add_executable(hud_server hud/server.cpp)
diorama_options(hud_server)
target_link_libraries(hud_server PRIVATE diorama::bridge diorama::script)
