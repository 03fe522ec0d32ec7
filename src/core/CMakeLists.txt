find_package(glm REQUIRED GLOBAL)
find_package(tl-expected REQUIRED GLOBAL)
diorama_layer(core PUBLIC glm::glm tl::expected)
