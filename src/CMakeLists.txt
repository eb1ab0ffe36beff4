add_executable(floatomic-info info.cpp)
floatomic_use_kernels(floatomic-info KOKKOS)
set_target_properties(floatomic-info PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS floatomic-info)
