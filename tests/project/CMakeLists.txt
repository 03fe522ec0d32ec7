diorama_tests(project diorama::project diorama::render diorama_test_program)
