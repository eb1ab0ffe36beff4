# Stands for a Kokkos with a device that floatomic does not support.
add_library(Kokkos::kokkos INTERFACE IMPORTED)
set(Kokkos_ENABLE_OPENACC ON)
