diorama_tests(world diorama::world)
# By its name it would start last, and leave the other cores idle.
set_tests_properties(world PROPERTIES COST 100)
