if(DIORAMA_PYTHON AND NOT DIORAMA_SANITIZE)
  # `./dev test` puts a Python with OpenUSD there.
  set(python ${PROJECT_SOURCE_DIR}/build/usd/bin/python)
  if(NOT EXISTS ${python})
    find_package(Python REQUIRED COMPONENTS Interpreter)
    set(python ${Python_EXECUTABLE})
  endif()
  add_test(NAME usd COMMAND ${python} -B -m pytest -q -rs -p no:cacheprovider tests/usd
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # pytest's status is 5 when it has skipped every file.
  set_tests_properties(usd PROPERTIES COST 500 SKIP_RETURN_CODE 5 ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${PROJECT_BINARY_DIR}")
endif()
