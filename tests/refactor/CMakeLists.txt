diorama_tests(refactor diorama::project)
