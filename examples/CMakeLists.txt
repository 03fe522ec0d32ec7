# The README's program. It links no GL, Qt or Lua; with every library on its link line kept, a test can tell.
add_executable(first_program first/main.cpp)
diorama_options(first_program)
target_link_libraries(first_program PRIVATE diorama::runtime)
target_link_options(first_program PRIVATE LINKER:--no-as-needed)

# A renderer of your own needs no GL either.
add_executable(batches_example batches/main.cpp)
diorama_options(batches_example)
target_link_libraries(batches_example PRIVATE diorama::world)
target_link_options(batches_example PRIVATE LINKER:--no-as-needed)

diorama_plugin(pulse plugin/plugin.cpp)

add_executable(selectors_example selectors/main.cpp)
diorama_options(selectors_example)
target_link_libraries(selectors_example PRIVATE diorama::runtime)

add_executable(bounce_example bounce/main.cpp)
diorama_options(bounce_example)
target_link_libraries(bounce_example PRIVATE diorama::runtime diorama::render)

add_executable(world_example world/main.cpp)
diorama_options(world_example)
target_link_libraries(world_example PRIVATE diorama::runtime)

add_executable(hud_server hud/server.cpp)
diorama_options(hud_server)
target_link_libraries(hud_server PRIVATE diorama::bridge diorama::physics diorama::script)

# These are projects of their own, which tests/install builds. This target, which nothing builds, shows them to clang-tidy.
add_library(separate_examples OBJECT EXCLUDE_FROM_ALL embed/main.cpp window/main.cpp ../tests/install/host/main.cpp
  ../templates/cpp/src/hopper.cpp ../templates/cpp/src/main.cpp)
diorama_options(separate_examples)
target_link_libraries(separate_examples PRIVATE diorama::plugin)
set_target_properties(separate_examples PROPERTIES UNITY_BUILD OFF)
