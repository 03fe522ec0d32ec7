# The package `diorama`, in python/ of the build folder.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/diorama)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(diorama_python MODULE WITH_SOABI ${sources})
diorama_options(diorama_python)
target_link_libraries(diorama_python PRIVATE
  pybind11::headers diorama::import diorama::physics diorama::project diorama::render diorama::script)
target_link_options(diorama_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(diorama_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/diorama diorama/*.py diorama/*.pyi diorama/py.typed)
foreach(module IN LISTS modules)
  add_custom_command(OUTPUT ${package}/${module} DEPENDS diorama/${module} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/diorama/${module} ${package}/${module})
  target_sources(diorama_python PRIVATE ${package}/${module})
endforeach()

if(DIORAMA_INSTALL)
  set(DIORAMA_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where below the prefix the Python package goes")
  install(TARGETS diorama_python DESTINATION ${DIORAMA_PYTHON_FOLDER}/diorama COMPONENT python)
  install(DIRECTORY diorama DESTINATION ${DIORAMA_PYTHON_FOLDER} COMPONENT python PATTERN __pycache__ EXCLUDE)
endif()
