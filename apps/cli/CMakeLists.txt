file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(diorama ${sources})
diorama_options(diorama)
diorama_link_layers(diorama)
target_include_directories(diorama PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(diorama PRIVATE DIORAMA_VERSION="${PROJECT_VERSION}")

find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
target_link_libraries(diorama PRIVATE CLI11::CLI11 Threads::Threads fmt::fmt)
# CLI11 takes half a minute to optimise, and reads a dozen words.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
