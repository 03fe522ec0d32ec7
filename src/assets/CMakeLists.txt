diorama_layer(assets
  PUBLIC diorama::core diorama::document
  PRIVATE PkgConfig::diorama_assets PNG::PNG draco::draco meshoptimizer::meshoptimizer simdjson::simdjson)
