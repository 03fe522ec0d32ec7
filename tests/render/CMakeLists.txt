pkg_check_modules(TEST_EPOXY REQUIRED IMPORTED_TARGET epoxy)
diorama_tests(render diorama::render diorama::assets PkgConfig::TEST_EPOXY)
target_compile_definitions(render_tests PRIVATE EGL_NO_X11)
# A driver may give a deleted object's name to the next one, which Mesa 22 does only when asked.
set_tests_properties(render PROPERTIES ENVIRONMENT force_gl_names_reuse=true)
