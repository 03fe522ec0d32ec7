diorama_layer(runtime
  PUBLIC diorama::edit
  PRIVATE Threads::Threads)
