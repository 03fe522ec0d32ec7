diorama_tests(core diorama::core)
