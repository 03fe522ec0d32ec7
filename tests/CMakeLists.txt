find_package(GTest REQUIRED)

add_library(diorama_test_support STATIC support/support.cpp)
diorama_options(diorama_test_support)
target_link_libraries(diorama_test_support PUBLIC diorama::core GTest::gmock)

# For the suites that run the command line.
add_library(diorama_test_program STATIC support/program.cpp)
diorama_options(diorama_test_program)
target_compile_definitions(diorama_test_program PRIVATE DIORAMA_PROGRAM="$<TARGET_FILE:diorama>")
target_link_libraries(diorama_test_program PUBLIC diorama_test_support)
add_dependencies(diorama_test_program diorama)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
