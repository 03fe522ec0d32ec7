diorama_layer(project PUBLIC diorama::world)
