diorama_layer(project PUBLIC diorama::edit)

# The files that `diorama init` writes, as the rows of a table for starter/init.cpp.
set(templates ${PROJECT_SOURCE_DIR}/templates)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${templates} ${templates}/*)
set(rows "")
foreach(file IN LISTS files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates}/${file})
  file(READ ${templates}/${file} text)
  string(APPEND rows "{\"${file}\", R\"template(${text})template\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/templates.inc CONTENT "@rows@" @ONLY)
target_include_directories(diorama_project PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
