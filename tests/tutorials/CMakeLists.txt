diorama_tests(tutorials diorama_test_program)
add_dependencies(tutorials_tests bounce_example world_example)
target_compile_definitions(tutorials_tests PRIVATE
  BOUNCE_EXAMPLE="$<TARGET_FILE:bounce_example>" WORLD_EXAMPLE="$<TARGET_FILE:world_example>")
