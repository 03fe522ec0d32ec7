diorama_tests(import diorama::import)
