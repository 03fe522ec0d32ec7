diorama_tests(script diorama::script)
