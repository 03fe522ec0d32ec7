diorama_layer(import PUBLIC diorama::project PRIVATE PkgConfig::diorama_import)
