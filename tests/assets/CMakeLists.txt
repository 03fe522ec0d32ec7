find_package(meshoptimizer REQUIRED)
pkg_check_modules(TEST_CODECS REQUIRED IMPORTED_TARGET libturbojpeg libwebp)
diorama_tests(assets diorama::assets meshoptimizer::meshoptimizer PkgConfig::TEST_CODECS)
