pkg_check_modules(TEST_EPOXY REQUIRED IMPORTED_TARGET epoxy)
diorama_tests(render diorama::render diorama::project diorama::assets PkgConfig::TEST_EPOXY)
target_compile_definitions(render_tests PRIVATE EGL_NO_X11)
# A driver may give a deleted object's name to the next one, which Mesa 22 does only when asked.
set_tests_properties(render PROPERTIES ENVIRONMENT force_gl_names_reuse=true)

# The same tests on a second implementation of OpenGL: Zink, over Mesa's software Vulkan driver.
if(NOT DIORAMA_SANITIZE)
  # Two meet faults of these drivers in Mesa 25.0: lines lose their multisampling after a shadow pass, and anisotropic
  # filtering leaves black specks.
  set(left_out Batching.AStillFrameUploadsNothing:RealLevel.ShowsWhatRaysHitAndTheSkyElsewhere)
  add_test(NAME render-zink COMMAND render_tests --gtest_brief=1 --gtest_filter=-${left_out}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(render-zink PROPERTIES ENVIRONMENT
    "DIORAMA_TEST_DRIVER=zink;GALLIUM_DRIVER=zink;LIBGL_ALWAYS_SOFTWARE=1;XDG_RUNTIME_DIR=${CMAKE_CURRENT_BINARY_DIR}")
endif()
