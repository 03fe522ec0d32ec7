# They build whole projects, which need no second look under sanitizers.
if(DIORAMA_INSTALL AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT DIORAMA_SANITIZE)
  set(suites installed fetched)
  if(DIORAMA_PYTHON)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    list(APPEND suites wheel)
  endif()
  set(environment DIORAMA_PYTHON=${Python_EXECUTABLE} DIORAMA_BUILD=${PROJECT_BINARY_DIR}
    DIORAMA_WARNING_AS_ERROR=${CMAKE_COMPILE_WARNING_AS_ERROR} CXX=${CMAKE_CXX_COMPILER}
    CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} CMAKE_GENERATOR=Ninja)
  foreach(suite IN LISTS suites)
    add_test(NAME ${suite} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
    set_tests_properties(${suite} PROPERTIES COST 1000 TIMEOUT 1800 ENVIRONMENT "${environment}")
  endforeach()
endif()
