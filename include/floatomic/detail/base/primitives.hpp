// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>
#include <floatomic/detail/base/settings.hpp>

namespace floatomic::detail {

enum class space { global, scratch };

// How the cells of a full warp lie: ascending, with one for each lane or in runs, or further apart
// than a cache reaches.
enum class spread { unknown, one_each, runs, scattered };

// What a thread does about contention. It is made just before the thread's first request.
struct no_backoff {
  // Each of these may wait, and says whether to read the cell afresh.
  FLOATOMIC_FUNCTION bool after_read(const void* /*cell*/, unsigned /*size*/) const {
    return false;
  }
  FLOATOMIC_FUNCTION bool after_failure() const { return false; }
};

// The contract of a back end, with the answers of one that offers nothing optional.
// S is the call's settings, for their order and scope; Word is an unsigned word.
//
// Required, for words of `narrowest_word` to `widest_word` bytes:
//   Word load<S>(const Word*)
//   Word compare_exchange<S>(Word*, Word expected, Word desired)   returns what it found
//   void stop(const char* message)
struct basic_primitives {
  static constexpr std::size_t narrowest_word = 2, widest_word = 8;

  // void store<S>(Word*, Word) and Word exchange<S>(Word*, Word)
  template <class Word>
  static constexpr bool swaps = false;

  // Number add<S, Returns>(Number*, Number), for a float, double, word64 or pack of floats
  template <class Number, class S, space Space, bool Returns>
  static constexpr bool adds = false;

  // Integer fetch_extreme<S, IsMax>(Integer*, Integer), for 32 and 64 bits, signed or not
  template <class S, space Space>
  static constexpr bool orders_integers = false;

  // Whether fetch_extreme is atomic on this very cell. Every caller must ask, and else use CAS.
  template <class T>
  static FLOATOMIC_FUNCTION bool can_order_at(const T* /*cell*/) {
    return true;
  }

  // Whether fetch_extreme takes a third argument, a condition that it obeys without a branch.
  static constexpr bool predicates = false;

  // The threads that run in step with this one, as in lane_group.hpp; void if there are none.
  using lanes = void;

  using backoff = no_backoff;

  static FLOATOMIC_FUNCTION bool is_global(const void* /*address*/) { return true; }

  // Whether the address lies on a stack that atomic instructions cannot reach.
  static FLOATOMIC_FUNCTION bool is_private(const void* /*address*/) { return false; }
};

// A back end specialises this for its tag in the compiler passes that it serves.
// Native is the best back end of the pass. On the host it stands in for the GPU back ends.
template <class Backend, class Native>
struct primitives_of {
#if !defined(FLOATOMIC_PASS_HOST)
  static_assert(sizeof(Backend) == 0,
                "floatomic: this back end cannot serve the GPU being compiled for; use "
                "backend::cuda or backend::ptx on NVIDIA, backend::hip on AMD, or backend::cas");
#endif
  using type = Native;
};

}  // namespace floatomic::detail
