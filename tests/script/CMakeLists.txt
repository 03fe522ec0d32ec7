diorama_tests(script diorama::script diorama::project)
