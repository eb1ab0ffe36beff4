include(CheckCXXSymbolExists)
check_cxx_symbol_exists(makecontext ucontext.h FLOATOMIC_HAS_UCONTEXT)
if(NOT FLOATOMIC_HAS_UCONTEXT)
  message(STATUS "floatomic: the simulated waves need <ucontext.h>, and are left out")
  return()
endif()

add_executable(waves_test main.cpp wave.cpp digits.cpp folding.cpp guesses.cpp integers.cpp regrouping.cpp
                          senders.cpp)
target_link_libraries(waves_test PRIVATE floatomic_test_body)
target_compile_options(waves_test PRIVATE -O1)
# As at nvcc's -G, the lanes of different callers must run the same machine code.
set_source_files_properties(regrouping.cpp PROPERTIES COMPILE_OPTIONS -fno-inline)
floatomic_add_test(waves waves_test)
