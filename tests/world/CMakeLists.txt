find_package(hwy REQUIRED)
diorama_tests(world diorama::world hwy::hwy)
