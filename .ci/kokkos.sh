# shellcheck shell=bash
# Shared by the steps that repeat the Kokkos tests on another Kokkos.
# shellcheck source=.ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# shellcheck disable=SC2034 # The steps use it.
kokkos_options=(--log-level=WARNING --no-warn-unused-cli -DFLOATOMIC_WARNINGS_AS_ERRORS=ON
  "-DCMAKE_CXX_FLAGS_RELEASE=-O1" "-DCMAKE_CUDA_FLAGS_RELEASE=-O1")

# Each is OMP_NUM_THREADS and OMP_MAX_ACTIVE_LEVELS. A list gives each level of nesting its own
# count. The odd count above the cores makes threads lose their core in mid-update.
oversubscribed=$(($(getconf _NPROCESSORS_ONLN) * 2 + 3))
thread_settings=("2 1" "1 1" "$oversubscribed 1" "1 2" "4,2 2" "2,$oversubscribed 2")

# run_on_threads BUILD SETTING [LAUNCHER...] -- CTEST_ARGUMENT...
run_on_threads() {
  local folder=$1 threads levels launcher=()
  read -r threads levels <<<"$2"
  shift 2
  while [[ $1 != -- ]]; do launcher+=("$1") && shift; done
  echo "--- OMP_NUM_THREADS=$threads OMP_MAX_ACTIVE_LEVELS=$levels"
  # Threads that spin while they wait would starve the others of the cores.
  "${launcher[@]}" env OMP_NUM_THREADS="$threads" OMP_MAX_ACTIVE_LEVELS="$levels" \
    OMP_WAIT_POLICY=passive OMP_PROC_BIND=false \
    ctest --test-dir "$folder" --output-on-failure --no-tests=error --parallel 2 "${@:2}"
}

# test_kokkos BUILD [LAUNCHER...]: builds the Kokkos tests, and runs them under each thread setting.
test_kokkos() {
  local folder=$1 setting once=()
  shift
  "$@" cmake --build "$folder" --target kokkos_programs
  for setting in "${thread_settings[@]}"; do
    run_on_threads "$folder" "$setting" "$@" -- -L kokkos "${once[@]}"
    # These take long, and the setting changes nothing that they check.
    once=(-E '^(package\.|mpi_|example\.mpi)')
  done
}
