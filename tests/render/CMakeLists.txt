pkg_check_modules(TEST_EPOXY REQUIRED IMPORTED_TARGET epoxy)
diorama_tests(render diorama::render diorama::assets PkgConfig::TEST_EPOXY)
target_compile_definitions(render_tests PRIVATE EGL_NO_X11)
