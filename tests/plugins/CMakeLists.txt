diorama_tests(plugins diorama_test_program)
add_dependencies(plugins_tests pulse selectors_example)
target_compile_definitions(plugins_tests PRIVATE
  PULSE_PLUGIN="$<TARGET_FILE:pulse>" SELECTORS_EXAMPLE="$<TARGET_FILE:selectors_example>")
