// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"

#include <cstdint>

namespace core {

// On the host, this takes a GPU's way to a single byte.
struct without_bytes : fa::detail::option<fa::detail::axis::backend> {};
template <class Native>
struct without_bytes_primitives : fa::detail::cas_primitives<Native> {
  static constexpr std::size_t narrowest_word = 2;
};

}  // namespace core

template <class Native>
struct floatomic::detail::primitives_of<core::without_bytes, Native> {
  using type = core::without_bytes_primitives<Native>;
};

void core::enrol_integers() {
  using std::int8_t, std::uint8_t, std::uint16_t, std::int64_t, std::uint64_t;
  enrol_once<int8_t>(integer_facts<int8_t>("int8"));
  enrol_once<int>(integer_facts<int>("int"));
  enrol_once<uint64_t>(integer_facts<uint64_t>("uint64"));
#if defined(__CUDACC__) && !defined(__HIP_PLATFORM_NVIDIA__)
  enrol_on<int64_t, fa::backend::cuda, fa::acq_rel>(integer_facts<int64_t>("int64"), "acq_rel");
#elif !defined(HAS_GPU_RUNTIME)
  enrol_once<uint16_t, fa::acq_rel>(integer_facts<uint16_t>("uint16"), "acq_rel");
  enrol_once<int64_t, fa::thread_scope>(integer_facts<int64_t>("int64"), "thread");
  subject bytes = describe<uint8_t>(integer_facts<uint8_t>("uint8"), "in_words");
  bytes.execute = execute_on_host<uint8_t, fa::policy<without_bytes>>;
  subjects().push_back(bytes);
#endif
}
