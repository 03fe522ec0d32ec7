diorama_layer(document PUBLIC diorama::core PRIVATE Threads::Threads)
