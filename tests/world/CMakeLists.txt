diorama_tests(world diorama::world)
