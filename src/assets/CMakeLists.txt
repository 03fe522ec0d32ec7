find_package(PNG REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(ASSET_CODECS REQUIRED IMPORTED_TARGET libturbojpeg libwebp libxxhash)
diorama_layer(assets
  PUBLIC diorama::core
  PRIVATE PkgConfig::ASSET_CODECS PNG::PNG TBB::tbb)
