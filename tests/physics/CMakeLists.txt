diorama_tests(physics diorama::physics diorama::script)
