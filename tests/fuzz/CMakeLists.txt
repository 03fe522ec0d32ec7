file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
add_library(diorama_fuzz_targets STATIC ${targets})
target_link_libraries(diorama_fuzz_targets PUBLIC
  diorama::assimp diorama::godot diorama::physics diorama::project diorama::script PkgConfig::diorama_render fmt::fmt)

# Every build compiles the driver, so that it is checked like the rest; only the preset `fuzz` can link it.
add_library(diorama_fuzz_driver OBJECT driver/driver.cpp)
target_link_libraries(diorama_fuzz_driver PUBLIC diorama_fuzz_targets)

foreach(part diorama_fuzz_targets diorama_fuzz_driver)
  diorama_options(${part})
  target_compile_options(${part} PRIVATE -O0 $<$<BOOL:${DIORAMA_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
endforeach()

if(DIORAMA_FUZZ)
  # The bridge without its sockets and pictures, which take minutes to compile and are not reached.
  file(GLOB_RECURSE session CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/bridge/*.cpp)
  list(FILTER session EXCLUDE REGEX "/(network/[^/]*|server\\.cpp|picture_streamer\\.cpp)$")
  # Likewise the layout of text, without the renderer.
  file(GLOB text CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/render/text/*.cpp)
  add_executable(diorama_fuzz ${session} ${text})
  target_compile_definitions(diorama_fuzz PRIVATE DIORAMA_DEFAULT_FONT="${DIORAMA_DEFAULT_FONT}")
  diorama_options(diorama_fuzz)
  target_include_directories(diorama_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(diorama_fuzz PRIVATE diorama_fuzz_driver)
  target_link_options(diorama_fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_link_libraries(diorama_fuzz_targets PUBLIC diorama::bridge diorama::render)
  diorama_tests(fuzz diorama_fuzz_targets)
endif()
