# How every layer, program and test of the project is built.
include(GNUInstallDirs)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Several sources are compiled as one, in a user's build as in the one that is tested and measured.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endif()

if(DIORAMA_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
  add_compile_definitions(DIORAMA_SANITIZE _GLIBCXX_ASSERTIONS)
endif()

function(diorama_options target)
  # An ignored Result is a warning. Tests often ignore one on purpose.
  if(NOT target MATCHES "test")
    target_compile_definitions(${target} PRIVATE DIORAMA_NODISCARD)
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Without contraction, scalar and vector code give the same bits on every processor.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
  # Clang blames the caller of std::stable_sort for a deprecated call inside libstdc++ 12.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  # In a unity build g++ takes every source for a header, where this warning would be right.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  # Newer g++ takes any reference that a temporary's method returns, as a span's does, for a reference into that temporary.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-dangling-reference)
  endif()
endfunction()

# What every component has: the name diorama::NAME, and the public headers.
function(diorama_publish name)
  add_library(diorama::${name} ALIAS diorama_${name})
  set_target_properties(diorama_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(diorama_${name} INTERFACE cxx_std_20)
  target_include_directories(diorama_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# diorama_layer(NAME [PUBLIC targets…] [PRIVATE targets…]): the sources of this folder, as diorama::NAME.
function(diorama_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(diorama_${name} STATIC ${sources})
  diorama_publish(${name})
  diorama_options(diorama_${name})
  target_include_directories(diorama_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(diorama_${name} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
  # Inside another project, only the layers that it links are compiled.
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT DIORAMA_INSTALL)
    set_target_properties(diorama_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# diorama::plugin is the headers alone: the program that loads a plugin has the code.
function(diorama_plugin_headers)
  add_library(diorama_plugin INTERFACE)
  diorama_publish(plugin)
  target_link_libraries(diorama_plugin INTERFACE glm::glm tl::expected)
endfunction()

# diorama_plugin(NAME sources…): libNAME.so, beside the programs.
function(diorama_plugin name)
  add_library(${name} MODULE ${ARGN})
  diorama_options(${name})
  target_link_libraries(${name} PRIVATE diorama::plugin)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

# diorama_link_layers(TARGET): links a program with the whole library but `assimp`, whose shared library is slow to load.
function(diorama_link_layers target)
  set(layers ${DIORAMA_LAYERS})
  list(REMOVE_ITEM layers assimp)
  foreach(layer IN LISTS layers)
    target_link_libraries(${target} PRIVATE diorama_${layer})
  endforeach()
endfunction()

# diorama_tests(NAME targets…): the sources of this folder, as the program NAME_tests.
function(diorama_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  diorama_options(${name}_tests)
  # Optimising the tests' own code would take longer than running it.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} diorama_test_support fmt::fmt GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
