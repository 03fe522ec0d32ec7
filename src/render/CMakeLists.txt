find_package(PNG REQUIRED)
find_package(meshoptimizer REQUIRED)
pkg_check_modules(RENDER_LIBRARIES REQUIRED IMPORTED_TARGET epoxy libturbojpeg)
diorama_layer(render
  PUBLIC diorama::world
  PRIVATE diorama::assets PkgConfig::RENDER_LIBRARIES PNG::PNG meshoptimizer::meshoptimizer ${CMAKE_DL_LIBS})
target_compile_definitions(diorama_render PRIVATE EGL_NO_X11)
