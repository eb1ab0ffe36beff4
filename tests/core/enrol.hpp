// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "gpu_runtime.hpp"
#include "harness/describe.hpp"
#include "harness/perform.hpp"

#include <string>

// Makes subjects of types that need no Kokkos: on host threads, or through CUDA, HIP or SYCL.
namespace core {

using namespace harness;
namespace fa = floatomic;

// Set by --gpu.
inline bool use_gpu = false;

template <class T, class Policy>
void execute_on_host(job& work) {
  run_on_threads(work, &performer<T, Policy>::run);
}

#if defined(GPU_API)
void launch(job& work, void (*kernel)(job*));

template <class T, class Policy>
__global__ void job_kernel(job* work) {
  extern __shared__ unsigned char scratch[];
  // Blocks are two-dimensional, as Kokkos' are.
  run_block<T, Policy>(*work, scratch, static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x),
                       static_cast<int>(blockDim.x * blockDim.y), static_cast<int>(blockIdx.x),
                       static_cast<int>(gridDim.x), [] { __syncthreads(); });
}

template <class T, class Policy>
void execute_on_gpu(job& work) {
  launch(work, job_kernel<T, Policy>);
}
#elif defined(HAS_GPU_RUNTIME)
using scratch_accessor = sycl::local_accessor<unsigned char>;
void launch(job& work, void (*submit)(sycl::handler&, sycl::nd_range<2>, job*, scratch_accessor));

template <class T, class Policy>
void execute_on_gpu(job& work) {
  launch(work, [](sycl::handler& handler, sycl::nd_range<2> range, job* shared,
                  scratch_accessor scratch) {
    handler.parallel_for(range, [=](sycl::nd_item<2> item) {
      run_block<T, Policy>(*shared, &scratch[0], static_cast<int>(item.get_local_linear_id()),
                           static_cast<int>(item.get_local_range().size()),
                           static_cast<int>(item.get_group_linear_id()),
                           static_cast<int>(item.get_group_range().size()),
                           [&] { sycl::group_barrier(item.get_group()); });
    });
  });
}
#endif

// One subject, on the given back end. On the host, all but `cas` are the same code.
template <class T, class Backend, class... Options>
void enrol_on(const type_facts& type, const std::string& variant) {
  using policy = fa::policy<Backend, Options...>;
  subject s = describe<T, Options...>(type, variant + "_" + Backend::name);
  if (use_gpu) {
#if defined(HAS_GPU_RUNTIME)
    s.on_gpu = true;
    s.memories = {memory::global, memory::scratch};
    s.execute = execute_on_gpu<T, policy>;
    subjects().push_back(s);
#endif
  } else if constexpr (lists<Backend, fa::backend::automatic, fa::backend::cas>) {
    s.execute = execute_on_host<T, policy>;
    subjects().push_back(s);
  }
}

// On the best back end alone.
template <class T, class... Options>
void enrol_once(const type_facts& type, const std::string& variant = "default") {
#if defined(__HIP_PLATFORM_NVIDIA__)
  enrol_on<T, fa::backend::hip, Options...>(type, variant);
#else
  enrol_on<T, fa::backend::automatic, Options...>(type, variant);
#endif
}

// On every back end.
template <class T, class... Options>
void enrol(const type_facts& type, const std::string& variant = "default") {
  enrol_once<T, Options...>(type, variant);
  enrol_on<T, fa::backend::cas, Options...>(type, variant);
#if defined(__CUDACC__) && !defined(__HIP_PLATFORM_NVIDIA__)
  enrol_on<T, fa::backend::cuda, Options...>(type, variant);
#endif
}

// One source file each, so that they compile side by side.
void enrol_scalars();
void enrol_pairs();
void enrol_wide_types();
void enrol_halves();
void enrol_integers();

}  // namespace core
