diorama_layer(compose PUBLIC diorama::assets diorama::document)
