diorama_layer(render
  PUBLIC diorama::world
  PRIVATE diorama::assets PkgConfig::diorama_render PNG::PNG meshoptimizer::meshoptimizer)
target_compile_definitions(diorama_render PRIVATE EGL_NO_X11)
