diorama_layer(render
  PUBLIC diorama::world
  PRIVATE diorama::assets PkgConfig::diorama_render PNG::PNG meshoptimizer::meshoptimizer)
target_compile_definitions(diorama_render PRIVATE EGL_NO_X11)

find_file(DIORAMA_DEFAULT_FONT DejaVuSans.ttf PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF DOC "The font of a Text that names none")
if(NOT DIORAMA_DEFAULT_FONT)
  # It is read at run time, so it may be installed later.
  set(DIORAMA_DEFAULT_FONT /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf)
endif()
target_compile_definitions(diorama_render PRIVATE DIORAMA_DEFAULT_FONT="${DIORAMA_DEFAULT_FONT}")
