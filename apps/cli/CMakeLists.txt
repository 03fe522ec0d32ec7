find_package(CLI11 REQUIRED)

# CLI11 takes half a minute to optimise, and reads a dozen words.
add_library(diorama_cli_parser STATIC parser.cpp)
diorama_options(diorama_cli_parser)
target_compile_options(diorama_cli_parser PRIVATE -O0)
target_link_libraries(diorama_cli_parser PRIVATE CLI11::CLI11 diorama::core)

# All but main, so that the man pages and completions are written from the same table of commands.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp ${CMAKE_CURRENT_SOURCE_DIR}/parser.cpp)
add_library(diorama_commands OBJECT ${sources})
diorama_options(diorama_commands)
target_include_directories(diorama_commands PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
diorama_link_layers(diorama_commands)
target_link_libraries(diorama_commands PUBLIC diorama::core diorama_model_transfer Threads::Threads fmt::fmt)

add_executable(diorama main.cpp)
diorama_options(diorama)
target_link_libraries(diorama PRIVATE diorama_commands)
diorama_link_layers(diorama)
diorama_host_plugins(diorama)
add_dependencies(diorama diorama-import-model)
# The parser comes last, so that the linker prefers the layers' optimised copies of standard templates.
target_link_libraries(diorama PRIVATE diorama_cli_parser)
if(DIORAMA_SANITIZE)
  # The tests start it very often, and relocating UBSan's tables would take a third of each run.
  target_link_options(diorama PRIVATE -no-pie)
endif()
