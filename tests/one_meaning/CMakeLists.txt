# What a call means must not depend on the order of includes, or on another file's flags.
floatomic_add_gtest(one_meaning_test SOURCES vendor_types.cpp)

# These only have to build.
if(TARGET floatomic::floatomic)
  add_library(kokkos_types_alone OBJECT kokkos_types.cpp)
  floatomic_use_kernels(kokkos_types_alone KOKKOS)
endif()
if(FLOATOMIC_GPU)
  add_library(toolkit_types OBJECT toolkit_types.cpp)
  floatomic_use_kernels(toolkit_types)
endif()
