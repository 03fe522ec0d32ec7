diorama_tests(stream diorama::runtime)
