diorama_tests(growth diorama::project diorama::script)
