diorama_tests(godot diorama_test_program diorama::godot diorama::physics diorama::script)
