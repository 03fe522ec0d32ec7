find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

diorama_tests(spatial diorama::world hwy::hwy TBB::tbb)
