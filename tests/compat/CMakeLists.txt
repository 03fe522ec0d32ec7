add_executable(compat_interface v1/interface.cpp)
target_link_libraries(compat_interface PRIVATE diorama::project diorama::script diorama::render diorama::bridge)
# The file can never change, so no warning of a later compiler may stop the build.
target_compile_options(compat_interface PRIVATE -O0 -w)

diorama_tests(compat diorama::script diorama::bridge diorama_test_program)
target_compile_definitions(compat_tests PRIVATE INTERFACE_PROGRAM="$<TARGET_FILE:compat_interface>")
add_dependencies(compat_tests compat_interface)
