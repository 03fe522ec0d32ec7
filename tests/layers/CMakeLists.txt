diorama_tests(layers diorama_test_program)
list(JOIN DIORAMA_LAYERS " " layers)
target_compile_definitions(layers_tests PRIVATE DIORAMA_LAYERS="${layers}")
