// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>
#include <floatomic/detail/base/instruction.hpp>
#include <floatomic/detail/base/lanes.hpp>
#include <floatomic/detail/base/settings.hpp>

namespace floatomic::detail {

// What a thread does about contention. It is made beside the thread's first request.
struct no_backoff {
  // Each of these may wait, and says whether to read the cell afresh.
  FLOATOMIC_FUNCTION bool after_read(const void* /*cell*/, unsigned /*size*/) const {
    return false;
  }
  FLOATOMIC_FUNCTION bool after_failure() const { return false; }
};

// The contract of a back end, with the answers of one that offers nothing optional.
// S is the call's settings, for their memory order and scope; Word is an unsigned word.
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

  // Whether the instruction is there, and safe under these settings in that region. Returns is
  // whether the old value is wanted. Each that is claimed needs its function:
  //   add        Number add<S, Returns>(Number*, Number)
  //              for a float, a double, an unsigned word, or a pack of floats. A pack of two
  //              stands for a pack of four as well. An add of a half_pair keeps subnormals, and
  //              is asked for only without Returns.
  //   min, max   Number fetch_extreme<S, IsMax, Returns = true>(Number*, Number)
  //              for an integer; signed and unsigned ones of one size go together.
  //   bit_...    Number fetch_bits<S, I, Returns>(Number*, Number)
  //              for an unsigned word.
  template <instruction I, class Number, class S, region Region, bool Returns>
  static constexpr bool has_native = false;

  // Whether fetch_extreme and fetch_bits are atomic on this very cell. If not, the update takes a
  // CAS loop.
  template <class T>
  static FLOATOMIC_FUNCTION bool has_extreme_at(const T* /*cell*/) {
    return true;
  }

  // Whether fetch_extreme takes a third argument, a condition that it obeys without a branch.
  static constexpr bool predicates = false;

  // For the half format with so many fraction bits:
  //   float widen<FractionBits>(uint16_t) and uint16_t narrow<FractionBits>(float)
  template <int FractionBits>
  static constexpr bool converts_half = false;

  // The threads that run in step with this one, as in lanes.hpp; void if there are none.
  using lanes = void;

  using backoff = no_backoff;

  static FLOATOMIC_FUNCTION bool is_global(const void* /*address*/) { return true; }

  // The same address, with the promise that it lies in global memory.
  template <class T>
  static FLOATOMIC_FUNCTION T* in_global(T* address) {
    return address;
  }

  // Whether a kernel can have the senders of scatter/senders/:
  //   uint32_t scratch_end()  the place at which the scratch memory that the launch asked for ends
  //   void* scratch_at(uint32_t place)
  //   int thread_in_block(), int threads_in_block(), int block_in_grid()
  // and for words of 4 and 8 bytes there, relaxed and returning what they found:
  //   Word load_scratch(const Word*), Word exchange_scratch(Word*, Word)
  //   Word compare_exchange_scratch(Word*, Word expected, Word desired)
  //   uint32_t add_scratch(uint32_t*, uint32_t)
  //   word128 load_scratch(const word128*), of which only each half is atomic
  static constexpr bool has_senders = false;

  // A number by which a launch of ours can make itself known, when it is compiled.
  static FLOATOMIC_FUNCTION unsigned launch_mark() { return 1; }

  template <class Use, class... Arguments>
  static FLOATOMIC_INLINED void keeping_lanes_together(Use use, Arguments... arguments) {
    use(arguments...);
  }

  // A partial sum, which the compiler should not regroup with the terms that follow.
  static FLOATOMIC_INLINED std::size_t in_order(std::size_t sum) { return sum; }

  // A guess that an add should look for other lanes on its cell.
  static FLOATOMIC_FUNCTION bool is_worth_a_look() { return true; }

  // Whether the address lies on a stack that atomic instructions cannot reach.
  static FLOATOMIC_FUNCTION bool is_on_stack(const void* /*address*/) { return false; }
};

// A back end specialises this for its tag in the compiler passes that it serves.
// Native is the best back end of the pass. Off the GPUs it stands in for their back ends.
template <class Backend, class Native>
struct primitives_of {
#if defined(FLOATOMIC_PASS_GPU)
  static_assert(sizeof(Backend) == 0,
                "floatomic: this back end cannot serve the GPU being compiled for; use "
                "backend::cuda or backend::ptx on NVIDIA, backend::hip on AMD, backend::sycl in "
                "SYCL, or backend::cas");
#endif
  using type = Native;
};

}  // namespace floatomic::detail
