diorama_layer(bridge PUBLIC diorama::runtime PRIVATE diorama::render $<BUILD_INTERFACE:Boost::headers> Threads::Threads)

# Beast takes minutes to optimise, and only moves finished messages on a thread of its own.
set_source_files_properties(network/transport.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
