find_package(GTest REQUIRED)

add_library(diorama_test_support STATIC support/support.cpp)
diorama_options(diorama_test_support)
target_link_libraries(diorama_test_support PUBLIC diorama::core GTest::gmock)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
