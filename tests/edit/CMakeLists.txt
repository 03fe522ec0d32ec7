diorama_tests(edit diorama::edit)
