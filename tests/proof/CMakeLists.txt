foreach(format float double)
  floatomic_add_check(proofs integer_order_${format} z3 ${format}.smt2)
  # z3's exit code hides an error in an included file.
  set_tests_properties(integer_order_${format} PROPERTIES
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    PASS_REGULAR_EXPRESSION "unsat" FAIL_REGULAR_EXPRESSION "error|unknown")
endforeach()
