# How every layer, program and test of the project is built.
include(GNUInstallDirs)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(DIORAMA_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
  add_compile_definitions(DIORAMA_SANITIZE _GLIBCXX_ASSERTIONS)
endif()

function(diorama_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Without contraction, scalar and vector code give the same bits on every processor.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
  # Clang blames the caller of std::stable_sort for a deprecated call inside libstdc++ 12.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  # In a unity build g++ takes every source for a header, where this warning would be right.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# diorama_layer(NAME [PUBLIC targets…] [PRIVATE targets…]): the sources of this folder, as diorama::NAME.
function(diorama_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(diorama_${name} STATIC ${sources})
  add_library(diorama::${name} ALIAS diorama_${name})
  diorama_options(diorama_${name})
  target_include_directories(diorama_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(diorama_${name} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
endfunction()

# diorama_link_layers(TARGET): links a program with the whole library.
function(diorama_link_layers target)
  foreach(layer IN LISTS DIORAMA_LAYERS)
    target_link_libraries(${target} PRIVATE $<TARGET_NAME_IF_EXISTS:diorama_${layer}>)
  endforeach()
endfunction()

# diorama_host_plugins(TARGET): lets the plugins that a program loads call all of the layers up to `runtime`.
function(diorama_host_plugins target)
  set(layers diorama_core,diorama_document,diorama_assets,diorama_compose,diorama_world,diorama_edit,diorama_runtime)
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${layers})
endfunction()

# diorama_plugin(NAME sources…): libNAME.so. It links no layer: the program that loads it has them.
function(diorama_plugin name)
  add_library(${name} MODULE ${ARGN})
  diorama_options(${name})
  target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:diorama::runtime,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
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

find_package(fmt REQUIRED)
