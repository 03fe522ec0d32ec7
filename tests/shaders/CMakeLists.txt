diorama_tests(shaders diorama::render diorama_test_program)
