add_library(core_main OBJECT main.cpp launch.cpp)
floatomic_use_kernels(core_main)
target_link_libraries(core_main PRIVATE floatomic_test_base)

add_executable(core_test scalars.cpp pairs.cpp wide_types.cpp halves.cpp integers.cpp)
floatomic_use_kernels(core_test)
target_link_libraries(core_test PRIVATE core_main floatomic_test_body)

floatomic_add_test(core_on_host core_test)
if(FLOATOMIC_GPU)
  floatomic_add_test(core_on_gpu core_test --gpu)
endif()
