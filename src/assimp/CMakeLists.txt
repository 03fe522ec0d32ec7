diorama_layer(assimp PUBLIC diorama::import PRIVATE PkgConfig::diorama_assimp)
