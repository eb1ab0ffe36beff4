# core_test is built for Armv8.0, which has no LSE. This is the same suite with it.
add_executable(core_lse_test
  ../core/scalars.cpp ../core/pairs.cpp ../core/wide_types.cpp ../core/halves.cpp
  ../core/integers.cpp)
target_link_libraries(core_lse_test PRIVATE core_main floatomic_test_body)
target_compile_options(core_lse_test PRIVATE -march=armv8.1-a)
# The racy control tests the harness, and takes minutes to see a race under emulation.
set(filter --gtest_filter=-RacyControl.*)
floatomic_add_test(aarch64_with_lse core_lse_test ${filter})
set_tests_properties(aarch64_with_lse PROPERTIES ENVIRONMENT QEMU_CPU=neoverse-n1)

floatomic_add_test(aarch64_without_lse core_test ${filter})
set_tests_properties(aarch64_without_lse PROPERTIES ENVIRONMENT QEMU_CPU=cortex-a53)

floatomic_add_test(aarch64_instructions "${CMAKE_COMMAND}" "-DOBJDUMP=${CMAKE_OBJDUMP}"
  -DPROGRAM=$<TARGET_FILE:core_lse_test> -P "${CMAKE_CURRENT_SOURCE_DIR}/instructions.cmake")
