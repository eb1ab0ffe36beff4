# The examples and snippets that the last release's docs show. They stand for users' programs, so they
# change only when a release replaces them.
add_custom_target(release_programs)
if(NOT TARGET floatomic::floatomic)
  return()
endif()

function(add_release_program name output)
  add_executable(released_${name} 0.2.0/${name}.cpp)
  add_dependencies(release_programs released_${name})
  floatomic_use_kernels(released_${name} KOKKOS)
  floatomic_add_test(released_${name} released_${name})
  set_tests_properties(released_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}" LABELS kokkos)
endfunction()

add_release_program(quick_start "first sum -31000, lowest peak -3.5")
add_release_program(histogram "totals 24999.75 24999.75 24999.75 24999.75")
add_release_program(springs "energy 937.5, bead 4: force -1.5, tension 2\nenergy 937.5, bead 4: force -1.5, tension 2")
add_release_program(snippets "force 9, sum 6")
