find_package(Qt6 6.2 QUIET COMPONENTS Widgets OpenGLWidgets)
if(NOT Qt6_FOUND)
  message(STATUS "Qt 6 was not found, so the editor is left out")
  return()
endif()

# All but main, so that the tests drive the same window.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(diorama_editor_ui STATIC ${sources})
diorama_options(diorama_editor_ui)
target_include_directories(diorama_editor_ui PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(diorama_editor_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(diorama_editor_ui PUBLIC Qt6::Widgets Qt6::OpenGLWidgets diorama::core)
diorama_link_layers(diorama_editor_ui)
# The library does the heavy work, and widgets take long to optimise.
target_compile_options(diorama_editor_ui PUBLIC $<$<CONFIG:Release>:-O1>)

add_executable(diorama-editor main.cpp)
diorama_options(diorama-editor)
target_link_libraries(diorama-editor PRIVATE diorama_editor_ui)
diorama_link_layers(diorama-editor)
diorama_host_plugins(diorama-editor)
