# A user's program that loads plugins.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)

# A second call, as from another folder of a large project, must do no harm.
find_package(diorama 1.0 REQUIRED COMPONENTS edit)
find_package(diorama 1.0 REQUIRED COMPONENTS runtime)

add_executable(host main.cpp)
target_link_libraries(host PRIVATE diorama::runtime)
diorama_host_plugins(host)
