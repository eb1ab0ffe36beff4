# `cpack` packs what `cmake --install` would install: a tarball, and a Debian package where that
# system's tools are present.
set(CPACK_GENERATOR TGZ)
find_program(FLOATOMIC_DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(FLOATOMIC_FILE file)
mark_as_advanced(FLOATOMIC_DPKG_SHLIBDEPS FLOATOMIC_FILE)
if(FLOATOMIC_DPKG_SHLIBDEPS AND FLOATOMIC_FILE)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR "The floatomic project")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION "Headers, a CMake package and floatomic-info. They serve any Kokkos.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_NAME libfloatomic-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # Those of floatomic-info.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libkokkos-dev | libtrilinos-kokkos-dev")
include(CPack)
