cmake_minimum_required(VERSION 3.25)
project(diorama VERSION 0.1.0 DESCRIPTION "A scene engine with nested prefabs and lossless text" LANGUAGES C CXX)

option(DIORAMA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Targets.cmake)
find_package(PkgConfig REQUIRED)

# A layer may use only those before it.
set(DIORAMA_LAYERS core document assets compose world edit runtime project script render bridge)
file(GLOB layer_lists CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(layer IN LISTS DIORAMA_LAYERS)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

if(DIORAMA_TESTS)
  enable_testing()
endif()
file(GLOB parts CONFIGURE_DEPENDS apps/*/CMakeLists.txt examples/CMakeLists.txt bench/CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
if(DIORAMA_TESTS)
  add_subdirectory(tests)
endif()
