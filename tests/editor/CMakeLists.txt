if(TARGET diorama_editor_ui)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  diorama_tests(editor diorama_editor_ui diorama_test_program Qt6::Test)
  add_dependencies(editor_tests diorama-editor)
  # The longest suite under sanitizers, so it starts first.
  set_tests_properties(editor PROPERTIES COST 900 TIMEOUT 2400)
endif()
