# The examples, floatomic-info, the scripts and the docs, as their readers meet them.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(test docs report scripts)
  floatomic_add_test(${test} Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${test}_test.py")
endforeach()

function(expect_output program pattern)
  if(TARGET ${program})
    floatomic_add_test(${program} ${program})
    set_tests_properties(${program} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}" LABELS kokkos)
  endif()
endfunction()

expect_output(floatomic-info "floatomic ${PROJECT_VERSION}\nconfigured back end: .*Host.* float .*GPU: ")
expect_output(quick_start "first sum -31000, lowest peak -3.5")
expect_output(max_by_magnitude "pivot -3000")
expect_output(histogram "totals 24999.75 24999.75 24999.75 24999.75")
set(springs_line "energy 937.5, bead 4: force -1.5, tension 2\n")
expect_output(springs "${springs_line}${springs_line}")

foreach(program column_stats two_stream)
  if(TARGET ${program})
    floatomic_add_test(${program} Python3::Interpreter
                       "${CMAKE_CURRENT_SOURCE_DIR}/${program}_test.py" $<TARGET_FILE:${program}>)
    set_tests_properties(${program} PROPERTIES LABELS kokkos)
  endif()
endforeach()
