find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

# CLI11 takes half a minute to optimise, and reads a dozen words.
add_library(diorama_cli_parser STATIC parser.cpp)
diorama_options(diorama_cli_parser)
target_compile_options(diorama_cli_parser PRIVATE -O0)
target_link_libraries(diorama_cli_parser PRIVATE CLI11::CLI11 diorama::core)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/parser.cpp)
add_executable(diorama ${sources})
diorama_options(diorama)
target_include_directories(diorama PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(diorama PRIVATE DIORAMA_VERSION="${PROJECT_VERSION}")
diorama_link_layers(diorama)
diorama_host_plugins(diorama)
# The parser comes last, so that the linker prefers the layers' optimised copies of standard templates.
target_link_libraries(diorama PRIVATE diorama_cli_parser Threads::Threads fmt::fmt)
