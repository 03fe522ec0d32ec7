# Prints the targets that find_package(diorama REQUEST) gives.
cmake_minimum_required(VERSION 3.25)
project(components LANGUAGES CXX)

separate_arguments(REQUEST)
find_package(diorama ${REQUEST})
get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "^diorama::")
list(TRANSFORM targets REPLACE "^diorama::" "")
list(JOIN targets " " targets)
message(STATUS "found [${targets}], render ${diorama_render_FOUND}")
