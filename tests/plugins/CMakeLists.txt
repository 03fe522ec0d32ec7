diorama_tests(plugins diorama_test_program)
diorama_plugin(unmarked old/unmarked.cpp)
add_dependencies(plugins_tests pulse unmarked selectors_example)
target_compile_definitions(plugins_tests PRIVATE
  PULSE_PLUGIN="$<TARGET_FILE:pulse>" UNMARKED_PLUGIN="$<TARGET_FILE:unmarked>"
  SELECTORS_EXAMPLE="$<TARGET_FILE:selectors_example>")
