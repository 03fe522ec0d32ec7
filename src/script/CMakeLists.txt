diorama_layer(script
  PUBLIC diorama::runtime
  PRIVATE PkgConfig::diorama_script)
