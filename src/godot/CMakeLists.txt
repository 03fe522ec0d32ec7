diorama_layer(godot PUBLIC diorama::import PRIVATE PkgConfig::diorama_godot)
target_include_directories(diorama_godot SYSTEM PRIVATE ${DIORAMA_INCLUDE_utf8cpp})
