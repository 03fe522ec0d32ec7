diorama_layer(core PUBLIC glm::glm tl::expected PRIVATE PkgConfig::diorama_core TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(diorama_core SYSTEM PRIVATE ${DIORAMA_INCLUDE_utf8cpp})
