find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(ASSET_CODECS REQUIRED IMPORTED_TARGET libcrypto libdeflate libturbojpeg libwebp libxxhash libzip)
diorama_layer(assets
  PUBLIC diorama::core diorama::document
  PRIVATE PkgConfig::ASSET_CODECS PNG::PNG TBB::tbb draco::draco meshoptimizer::meshoptimizer simdjson::simdjson)
