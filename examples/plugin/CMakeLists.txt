# Builds libpulse.so against an installed Diorama.
cmake_minimum_required(VERSION 3.25)
project(pulse LANGUAGES CXX)

find_package(diorama 1.0 REQUIRED COMPONENTS plugin)

add_library(pulse MODULE plugin.cpp)
target_link_libraries(pulse PRIVATE diorama::plugin)
