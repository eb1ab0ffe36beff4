include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/floatomic")

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY "${FLOATOMIC_GENERATED_INCLUDE_DIR}/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
        PATTERN backends EXCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/floatomic")

install(TARGETS floatomic_core EXPORT floatomicTargets)
install(EXPORT floatomicTargets NAMESPACE floatomic:: DESTINATION "${package_dir}")

configure_package_config_file(cmake/floatomicConfig.cmake.in floatomicConfig.cmake
                              INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(floatomicConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/floatomicKokkos.cmake
              "${PROJECT_BINARY_DIR}/floatomicConfig.cmake"
              "${PROJECT_BINARY_DIR}/floatomicConfigVersion.cmake"
        DESTINATION "${package_dir}")
