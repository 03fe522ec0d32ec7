# diorama_host_plugins(TARGET): lets the plugins that a program loads call all of the layers up to `runtime`, which the
# program must link. It is installed, for users' own programs.
function(diorama_host_plugins target)
  set(archives core document assets compose world edit runtime)
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:diorama::\\0>")
  # CMake's own WHOLE_ARCHIVE may name an archive twice, which GNU ld takes for two definitions of everything.
  target_link_options(${target} PRIVATE LINKER:--whole-archive ${archives} LINKER:--no-whole-archive)
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON)
endfunction()
