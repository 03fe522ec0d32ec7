# `diorama` links this half alone, and so does not load assimp when it starts.
add_library(diorama_model_transfer STATIC transfer.cpp)
diorama_options(diorama_model_transfer)
target_include_directories(diorama_model_transfer PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(diorama_model_transfer PUBLIC diorama::core)

add_executable(diorama-import-model main.cpp)
diorama_options(diorama-import-model)
target_link_libraries(diorama-import-model PRIVATE diorama_model_transfer diorama::assimp)
