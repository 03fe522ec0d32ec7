# cmake -B build && cmake --build build
#   build/game main.scene.json            runs the component in a program of your own
#   diorama play main.scene.json --trust  runs it as a plugin, in Diorama's window
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

find_package(diorama 1.0 REQUIRED COMPONENTS plugin physics render script)

add_executable(game src/main.cpp src/hopper.cpp)
target_link_libraries(game PRIVATE diorama::physics diorama::render diorama::script)

# libgame.so, which diorama.project.json lists. It links nothing: the program that loads it has the code.
add_library(game_plugin MODULE src/hopper.cpp)
target_link_libraries(game_plugin PRIVATE diorama::plugin)
set_target_properties(game_plugin PROPERTIES OUTPUT_NAME game)
