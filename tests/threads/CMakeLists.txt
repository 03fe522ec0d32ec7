find_package(TBB REQUIRED)

diorama_tests(threads diorama::project diorama::render diorama::script TBB::tbb)
