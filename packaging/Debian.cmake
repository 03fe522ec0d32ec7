# CPack makes the Debian packages diorama, libdiorama-dev and, with DIORAMA_PYTHON, python3-diorama.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Diorama contributors <nobody@diorama.invalid>" CACHE STRING "The packages' maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME diorama)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "\
Scenes are JSON files that can be written by hand, nested as prefabs and
overridden at any depth. This package has the editor, the manual, and the
command line, which imports, checks, draws, edits, merges and packs scenes.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what is loaded or started at run time: GL and its drivers, the default font, and the git that `diorama init` sets up.
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS "libegl1, libopengl0, libgl1, libgl1-mesa-dri, fonts-dejavu-core, git")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS "libdiorama-dev, python3-diorama, qt6-wayland")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libdiorama-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "\
Scenes are JSON files that can be written by hand, nested as prefabs and
overridden at any depth. This package has the headers, the static libraries
and the CMake package, for C++20 programs and plugins.")
set(needs libglm-dev libexpected-dev libfmt-dev libpng-dev libtbb-dev libdraco-dev libmeshoptimizer-dev libsimdjson-dev
  libssl-dev libturbojpeg0-dev libwebp-dev libxxhash-dev libzip-dev pkg-config)
list(JOIN needs ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
# Only the components `render`, `bridge`, `script`, `physics`, `godot` and `assimp` need these.
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "libepoxy-dev, libegl1, libopengl0, libgl1-mesa-dri, libfreetype-dev, \
libharfbuzz-dev, libfribidi-dev, fonts-dejavu-core, liblua5.4-dev, libbullet-dev, libzstd-dev, libassimp-dev")

# Debian asks each package for a changelog.
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
set(changelog ${CMAKE_CURRENT_BINARY_DIR}/changelog)
file(WRITE ${changelog} "diorama (${PROJECT_VERSION}) unstable; urgency=medium

  * Version ${PROJECT_VERSION}. The project's git log has its history.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
execute_process(COMMAND gzip -9 --no-name --force ${changelog} COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${changelog}.gz TYPE DOC COMPONENT programs)
install(FILES ${changelog}.gz DESTINATION ${share}/doc/libdiorama-dev COMPONENT library)

if(DIORAMA_PYTHON)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_NAME python3-diorama)
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SECTION python)
  set(CPACK_DEBIAN_PYTHON_DESCRIPTION "\
Scenes are JSON files that can be written by hand, nested as prefabs and
overridden at any depth. This package opens, edits, simulates and draws them
from Python, and makes data sets of labelled pictures.")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_SHLIBDEPS ON)
  get_directory_property(minor DIRECTORY ../python DEFINITION Python_VERSION_MINOR)
  math(EXPR next "${minor} + 1")
  set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS "python3 (>= 3.${minor}~), python3 (<< 3.${next}), python3-numpy, python3-pil, \
python3-cloudpickle, python3-joblib, python3-tqdm, libegl1, libopengl0, libgl1-mesa-dri, fonts-dejavu-core")
  install(FILES ${changelog}.gz DESTINATION ${share}/doc/python3-diorama COMPONENT python)
  install(FILES ../LICENSE DESTINATION ${share}/doc/python3-diorama RENAME copyright COMPONENT python)
endif()

include(CPack)
