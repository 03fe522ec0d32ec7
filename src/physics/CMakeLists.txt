diorama_layer(physics
  PUBLIC diorama::runtime
  PRIVATE PkgConfig::diorama_physics)
