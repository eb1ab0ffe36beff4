# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# Publishes the OpenCL C header as a file and as a C++ string. Neither needs OpenCL to be installed.
# The copy also makes CMake configure again when the header changes, which refreshes the string.
set(destination "${FLOATOMIC_GENERATED_INCLUDE_DIR}/floatomic")
configure_file(opencl.h "${destination}/opencl.h" COPYONLY)
file(READ opencl.h FLOATOMIC_OPENCL_SOURCE)
configure_file(opencl_source.hpp.in "${destination}/opencl_source.hpp" @ONLY)
