diorama_tests(compat diorama::script diorama::physics diorama::bridge diorama_test_program)

# frozen_program(VERSION layers…): that version's interface.cpp, which the suite runs.
function(frozen_program version)
  set(program compat_interface_v${version})
  add_executable(${program} v${version}/interface.cpp)
  target_link_libraries(${program} PRIVATE ${ARGN})
  # The file can never change, so no warning of a later compiler may stop the build.
  target_compile_options(${program} PRIVATE -O0 -w)
  target_compile_definitions(compat_tests PRIVATE INTERFACE_V${version}="$<TARGET_FILE:${program}>")
  add_dependencies(compat_tests ${program})
endfunction()

frozen_program(1 diorama::project diorama::script diorama::render diorama::bridge)
frozen_program(2 diorama::godot diorama::assimp diorama::physics diorama::script diorama::bridge)
