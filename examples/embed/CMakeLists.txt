# A program that loads, changes and saves a scene. It needs no GL, Qt or Lua.
cmake_minimum_required(VERSION 3.25)
project(lift LANGUAGES CXX)

set(DIORAMA_URL "" CACHE STRING "A git repository to build Diorama from, in place of an installed one")
set(DIORAMA_TAG HEAD CACHE STRING "The commit or tag to take from it")

if(DIORAMA_URL)
  include(FetchContent)
  FetchContent_Declare(diorama GIT_REPOSITORY ${DIORAMA_URL} GIT_TAG ${DIORAMA_TAG})
  set(DIORAMA_COMPONENTS edit)
  FetchContent_MakeAvailable(diorama)
else()
  find_package(diorama 1.0 REQUIRED COMPONENTS edit)
endif()

add_executable(lift main.cpp)
target_link_libraries(lift PRIVATE diorama::edit)
