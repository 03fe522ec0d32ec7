diorama_layer(core PUBLIC glm::glm tl::expected PRIVATE TBB::tbb Threads::Threads)
