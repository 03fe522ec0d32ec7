diorama_tests(document diorama::core)
