diorama_tests(document diorama::document)
