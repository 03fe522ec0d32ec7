diorama_tests(runtime diorama::runtime)
