# What a call means must not depend on the order of includes, or on another file's flags.
floatomic_add_gtest(one_meaning_test SOURCES vendor_types.cpp usual_math.cpp)
add_library(finite_math OBJECT finite_math.cpp)
target_link_libraries(finite_math PRIVATE floatomic_test_base)
target_compile_options(finite_math PRIVATE -ffinite-math-only)
target_link_libraries(one_meaning_test PRIVATE finite_math)

# These only have to build.
if(TARGET floatomic::floatomic)
  add_library(kokkos_types_alone OBJECT kokkos_types.cpp)
  floatomic_use_kernels(kokkos_types_alone KOKKOS)
endif()
if(FLOATOMIC_GPU MATCHES "CUDA|HIP")
  add_library(toolkit_types OBJECT toolkit_types.cpp)
  floatomic_use_kernels(toolkit_types)
endif()
