diorama_layer(project PUBLIC diorama::edit)
