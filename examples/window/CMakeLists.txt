# A program with a window, a GL context and a frame loop of its own, into which Diorama draws.
cmake_minimum_required(VERSION 3.25)
project(window LANGUAGES CXX)

find_package(diorama 1.0 REQUIRED COMPONENTS render script)
find_package(glfw3 3.3 REQUIRED)
find_package(OpenGL REQUIRED)

add_executable(window main.cpp)
target_link_libraries(window PRIVATE diorama::render diorama::script glfw OpenGL::GL)
