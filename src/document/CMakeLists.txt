diorama_layer(document PUBLIC diorama::core)
