diorama_layer(world PUBLIC diorama::compose )

# Only Highway's headers are used; instruction_set.hpp says why.
target_include_directories(diorama_world SYSTEM PRIVATE ${DIORAMA_INCLUDE_hwy})
target_compile_definitions(diorama_world PRIVATE HWY_IS_DEBUG_BUILD=0)

# Highway compiles each of these files once for each instruction set, by including it in itself.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_simd.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
# The kernels' rows are too short for AVX-512, and SSSE3 adds nothing to them.
set_source_files_properties(${kernels} PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSSE3)")

# A quaternion is passed in two registers. Joining them through memory, as the vectoriser would, stalls each call of a setter.
set_source_files_properties(frame/transforms.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-tree-slp-vectorize)
