diorama_tests(hardening diorama_test_program diorama::assets)
