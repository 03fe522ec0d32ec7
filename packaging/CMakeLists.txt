# What `cmake --install` installs: the part `programs`, and the part `library` for those who write C++.
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/diorama)
install(DIRECTORY ../include/diorama TYPE INCLUDE)
# A file for each component, so that importing one asks for none of the others' libraries.
foreach(component IN LISTS components)
  install(TARGETS diorama_${component} EXPORT diorama_${component})
  install(EXPORT diorama_${component} NAMESPACE diorama:: FILE ${component}.cmake DESTINATION ${package_folder}/targets)
endforeach()
configure_file(diorama-config.cmake.in diorama-config.cmake @ONLY)
write_basic_package_version_file(diorama-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/diorama-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/diorama-config-version.cmake
  ../cmake/Components.cmake ../cmake/Plugins.cmake
  DESTINATION ${package_folder})
install(FILES ../LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libdiorama-dev RENAME copyright)

if(NOT DIORAMA_PROGRAMS)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(share ${CMAKE_INSTALL_DATAROOTDIR})
# `diorama import` looks for the second beside itself.
install(TARGETS diorama diorama-import-model)
if(TARGET diorama-editor)
  # `diorama edit` looks for it beside itself.
  install(TARGETS diorama-editor)
  install(FILES diorama.desktop DESTINATION ${share}/applications)
  install(FILES diorama.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
  install(FILES diorama.xml DESTINATION ${share}/mime/packages)
endif()
install(FILES ../README.md ../LICENSE TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ../docs ../examples TYPE DOC REGEX "/(build|dist|node_modules|__pycache__)$|/examples/CMakeLists.txt$" EXCLUDE)

add_executable(diorama_describe describe/completion.cpp describe/main.cpp describe/man.cpp)
diorama_options(diorama_describe)
target_compile_options(diorama_describe PRIVATE -O0)
target_link_libraries(diorama_describe PRIVATE diorama_commands)
set(described ${CMAKE_CURRENT_BINARY_DIR}/described)
add_custom_command(OUTPUT ${described}/diorama.bash
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${described}
  COMMAND diorama_describe ${described}
  COMMAND gzip -9 --no-name --recursive ${described}/man1
  DEPENDS diorama_describe
  COMMENT "Writing man pages and completions"
  VERBATIM)
add_custom_target(diorama_described ALL DEPENDS ${described}/diorama.bash)
install(DIRECTORY ${described}/man1 TYPE MAN)
install(FILES ${described}/diorama.bash DESTINATION ${share}/bash-completion/completions RENAME diorama)
install(FILES ${described}/diorama.fish DESTINATION ${share}/fish/vendor_completions.d)
# Debian's zsh looks in the first of these under /usr, and every zsh in the second under /usr/local.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${share}]] zsh \${folder} OUTPUT_VARIABLE folder)
  file(INSTALL [[${described}/_diorama]] DESTINATION \"\${folder}\")")

if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(programs diorama_described)
  if(DIORAMA_PYTHON)
    add_dependencies(programs diorama_python)
  endif()
  include(Debian.cmake)
endif()
