find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(kokkos_dir "")
if(TARGET floatomic::floatomic)
  set(kokkos_dir "${Kokkos_DIR}")
endif()
set(environment
  "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CXX=${CMAKE_CXX_COMPILER}"
  "BUILD=${PROJECT_BINARY_DIR}" "GPU=${FLOATOMIC_GPU}" "KOKKOS_DIR=${kokkos_dir}"
  "KOKKOS_LANGUAGE=${FLOATOMIC_LANGUAGE}")

# One CTest test for each of the script's, so that each skip shows.
set(script "${CMAKE_CURRENT_SOURCE_DIR}/package_test.py")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
file(STRINGS "${script}" tests REGEX "def test_")
list(TRANSFORM tests REPLACE ".*def test_([a-z_]+).*" "\\1")
foreach(test IN LISTS tests)
  floatomic_add_test(package.${test} Python3::Interpreter "${script}" Packaging.test_${test})
  set_tests_properties(package.${test} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped=1\\)")
endforeach()
set_tests_properties(package.installed_and_moved package.add_subdirectory PROPERTIES LABELS kokkos)
