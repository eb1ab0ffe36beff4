# shellcheck shell=bash
# Shared by the steps that build for another processor.
# shellcheck source=.ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
need_packages g++ cmake ninja-build libgtest-dev python3

# What goes before each command below, to run it elsewhere.
launcher=()

# configure_platform NAME PRESET [CMAKE_ARGUMENT...]: configures build/ci-NAME and sets $build.
# The host's code is not what these steps are about, so no time goes into optimising it.
configure_platform() {
  build=build/ci-$1
  "${launcher[@]}" cmake -B "$build" --preset "$2" --log-level=WARNING --no-warn-unused-cli \
    -DFLOATOMIC_WARNINGS_AS_ERRORS=ON -DCMAKE_{CXX,CUDA}_FLAGS_RELEASE=-O0 \
    -DCMAKE_DISABLE_FIND_PACKAGE_{Kokkos,MPI,OpenCL}=ON "${@:3}"
}

build_targets() { "${launcher[@]}" cmake --build "$build" --target "$@"; }

# run_tests REGEX [CTEST_ARGUMENT...]: a test that needs a missing GPU reports a skip.
run_tests() {
  "${launcher[@]}" ctest --test-dir "$build" --output-on-failure --no-tests=error \
    --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" -R "$@"
}
