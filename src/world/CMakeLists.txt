diorama_layer(world PUBLIC diorama::compose PRIVATE hwy::hwy)

# Highway compiles each of these files once for each instruction set, by including it in itself.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_simd.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
