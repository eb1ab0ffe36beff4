add_library(floatomic_test_harness STATIC ../harness/subject.cpp)
target_link_libraries(floatomic_test_harness PUBLIC floatomic_test_base)

# The tests themselves. They see a type only as bytes, so every test program links the same ones.
add_library(floatomic_test_body OBJECT model.cpp single_calls.cpp known_faults.cpp contention.cpp)
target_link_libraries(floatomic_test_body PUBLIC floatomic_test_harness)
target_compile_options(floatomic_test_body PRIVATE -O1) # Quicker to build than to run faster.

# They work out the right answers, which needs NaNs and infinities whatever the library is built with.
if(CMAKE_CXX_FLAGS MATCHES "-ffast-math")
  target_compile_options(floatomic_test_harness PRIVATE -fno-fast-math)
  target_compile_options(floatomic_test_body PRIVATE -fno-fast-math)
endif()
