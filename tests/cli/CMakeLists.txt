diorama_tests(cli diorama_test_program diorama::edit)
