find_package(TBB REQUIRED)

diorama_tests(spatial diorama::world TBB::tbb)
