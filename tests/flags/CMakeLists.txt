# The shared test body, with the library built under other flags. The body keeps the usual ones, so
# its model still knows NaNs.

add_library(flags_main OBJECT EXCLUDE_FROM_ALL ../core/main.cpp ../core/launch.cpp)
floatomic_use_kernels(flags_main)
target_link_libraries(flags_main PRIVATE floatomic_test_base)
set_target_properties(flags_main PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

function(add_flags_test group name)
  add_executable(${name} few_subjects.cpp)
  floatomic_use_kernels(${name})
  target_link_libraries(${name} PRIVATE flags_main floatomic_test_body)
  floatomic_add_variant("${group}" ${name} ${ARGN})
  floatomic_add_check("${group}" ${name} ${name} $<$<BOOL:${FLOATOMIC_GPU}>:--gpu>)
endfunction()

if(NOT FLOATOMIC_GPU)
  # Linking with -ffast-math also makes the processor flush subnormals.
  add_flags_test("" unoptimised_test -O0)
  add_flags_test("" fast_math_test -O2 -ffast-math -DHAS_FAST_MATH)
  set_target_properties(unoptimised_test PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  add_flags_test(sanitizers address_test
    -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_flags_test(sanitizers thread_test -O1 -g -fsanitize=thread)

  add_executable(by_value_test by_value.cpp)
  target_link_libraries(by_value_test PRIVATE floatomic::core floatomic_warnings)
  target_compile_options(by_value_test PRIVATE -O2 -fno-inline -ffast-math)
  floatomic_add_test(by_value_test by_value_test)

  add_executable(exact_steps_test exact_steps.cpp)
  target_link_libraries(exact_steps_test PRIVATE floatomic::core floatomic_warnings)
  target_compile_options(exact_steps_test PRIVATE -O2 -ffast-math)
  target_link_options(exact_steps_test PRIVATE -ffast-math)
  floatomic_add_test(exact_steps_test exact_steps_test)
elseif(FLOATOMIC_PLAIN_NVCC)
  add_flags_test(gpu debug_test -G)
  add_flags_test(gpu fast_math_test --use_fast_math -DHAS_FAST_MATH)

  add_dependencies(gpu_checks core_test)
  floatomic_add_check(gpu body_on_gpu core_test --gpu)
  set(filter "Halves*:Contention*/float_default*:Contention*/pair_default*:Contention*/two_doub*")
  foreach(tool memcheck racecheck synccheck)
    floatomic_add_check(gpu ${tool} compute-sanitizer --tool ${tool} --error-exitcode 1
      $<TARGET_FILE:core_test> --gpu "--gtest_filter=${filter}")
  endforeach()
endif()
