diorama_layer(edit PUBLIC diorama::world)
