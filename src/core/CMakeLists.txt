diorama_layer(core PUBLIC glm::glm tl::expected)
