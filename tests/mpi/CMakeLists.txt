add_executable(mpi_test operations.cpp)
target_link_libraries(mpi_test PRIVATE floatomic_test_base floatomic::mpi)
if(NOT FLOATOMIC_GPU)
  if(TARGET floatomic::floatomic)
    target_sources(mpi_test PRIVATE random_kernels.cpp ../random/trial.cpp)
  endif()
  floatomic_use_kernels(mpi_test KOKKOS)
endif()

# Open MPI's settings for few cores, for root, and for staying on loopback. Others ignore them.
set(environment FLOATOMIC_TEST_CASES=30
  OMP_NUM_THREADS=1 OMP_PROC_BIND=false OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_oob_tcp_if_include=lo)

function(add_mpi_test name ranks program)
  floatomic_add_test(${name} "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                     $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" RESOURCE_LOCK mpi LABELS kokkos)
endfunction()

foreach(ranks 1 2 3 4)
  add_mpi_test(mpi_on_${ranks} ${ranks} mpi_test --gtest_brief=1)
endforeach()

add_executable(mpi_misuse misuse.cpp)
target_link_libraries(mpi_misuse PRIVATE floatomic::mpi floatomic_warnings)
function(expect_message misuse pattern)
  add_mpi_test(mpi_misuse.${misuse} 1 mpi_misuse ${misuse})
  set_tests_properties(mpi_misuse.${misuse} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()
expect_message(size "type of 8 bytes got a datatype of size 4 ")
expect_message(extent "type of 8 bytes got a datatype of size 8 and extent 16,")
expect_message(offset "size 8 and extent 8, with data from byte 8 to 16")
expect_message(gap "size 8 and extent 8, with data from byte 0 to 16")
expect_message(finalize "in time: max 2\n.*already freed.*already freed.*first use: max 2\n")

if(TARGET mpi_sum)
  add_mpi_test(example.mpi_sum 3 mpi_sum)
  set_tests_properties(example.mpi_sum PROPERTIES PASS_REGULAR_EXPRESSION "sum 0.75, first peak at 0")
endif()
