diorama_layer(document PUBLIC diorama::core)
target_include_directories(diorama_document SYSTEM PRIVATE ${DIORAMA_INCLUDE_utf8cpp})
