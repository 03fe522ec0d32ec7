diorama_tests(project diorama::project diorama_test_program)
