diorama_tests(refactor diorama::project diorama::script)
