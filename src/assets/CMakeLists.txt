find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(ASSET_CODECS REQUIRED IMPORTED_TARGET libturbojpeg libwebp libxxhash)
diorama_layer(assets
  PUBLIC diorama::core
  PRIVATE PkgConfig::ASSET_CODECS PNG::PNG TBB::tbb draco::draco meshoptimizer::meshoptimizer simdjson::simdjson)
