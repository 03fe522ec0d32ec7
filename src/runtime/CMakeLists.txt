diorama_layer(runtime
  PUBLIC diorama::edit
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
