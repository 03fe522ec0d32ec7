diorama_layer(assets
  PUBLIC diorama::core diorama::document
  PRIVATE PkgConfig::diorama_assets PNG::PNG TBB::tbb draco::draco meshoptimizer::meshoptimizer simdjson::simdjson)
