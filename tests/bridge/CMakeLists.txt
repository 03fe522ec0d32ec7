diorama_tests(bridge diorama::bridge)
