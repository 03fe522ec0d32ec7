diorama_tests(assimp diorama_test_program diorama::assimp)
