// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/scatter/launch/labels.hpp>
#include <floatomic/detail/scatter/storage/thread_copies.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

// The table that FLOATOMIC_REPORT asks for: what each kernel's scatters did, and what held them
// back.
//
// Our launch opens a `reported_call` by itself. Kokkos' launch does so through the callbacks of
// Kokkos Tools. Either then copies the functor, and so each scatter in it shows up.
namespace floatomic::detail {

struct kernel_record {
  static constexpr int recent = 9;

  long long calls = 0, timed_calls = 0;
  double recent_seconds[recent] = {}, direct_seconds = 0;
  std::size_t bytes = 0;
  const char *method = "-", *obstacle = "";

  // The lower median, which passes over trials and first calls.
  double seconds() const {
    const auto count = timed_calls < recent ? timed_calls : recent;
    double median = 0;
    for (int i = 0; i < count; ++i) {
      int quicker = 0;
      for (int j = 0; j < count; ++j) quicker += recent_seconds[j] < recent_seconds[i] ? 1 : 0;
      if (2 * quicker < count && recent_seconds[i] > median) median = recent_seconds[i];
    }
    return median;
  }
};

class reported_call;

FLOATOMIC_ONE_FOR_ALL_LIBRARIES std::atomic<bool> is_reporting{false};
FLOATOMIC_ONE_FOR_ALL_LIBRARIES by_label<kernel_record> kernel_records;
FLOATOMIC_ONE_FOR_ALL_LIBRARIES thread_local reported_call* open_call = nullptr;

class reported_call {
 public:
  const char *method = "-", *obstacle = "no ScatterView was found in the functor";
  std::size_t bytes = 0;
  bool is_direct = false;  // It only measures what the kernel would take by direct atomics.

  __attribute__((noinline, cold)) reported_call(const std::string& label, bool is_ours)
      : label_(label), is_ours_(is_ours), outer_(std::exchange(open_call, this)) {}
  reported_call(const reported_call&) = delete;
  void operator=(const reported_call&) = delete;

  __attribute__((noinline, cold)) ~reported_call() {
    const double seconds = timer_.seconds();
    open_call = outer_;
    if (!is_ours_ && array_count_ == 0) return;
    const locked lock(kernel_records.mutex);
    kernel_record& own = kernel_records[label_];
    ++own.calls;
    if (is_direct) {
      own.direct_seconds = seconds;
      return;
    }
    own.recent_seconds[own.timed_calls++ % kernel_record::recent] = seconds;
    if (bytes > own.bytes) own.bytes = bytes;
    own.method = method;
    own.obstacle = obstacle;
  }

  // The second call loads the code, and the third is the first to count.
  bool is_due_to_go_direct() const {
    const locked lock(kernel_records.mutex);
    const auto calls = kernel_records[label_].calls;
    return calls == 1 || calls % 100 == 2;
  }

  __attribute__((noinline, cold)) void see(const void* array, const thread_copies* copies,
                                           std::size_t own_bytes, bool has_senders) {
    if (array == nullptr || array_count_ == most_arrays) return;
    for (int i = 0; i < array_count_; ++i) {
      if (arrays_[i] == array) return;
    }
    arrays_[array_count_++] = array;
    bytes += copies != nullptr ? copies->held_bytes(false) : own_bytes;
    if (array_count_ > 1) return;
    method = copies != nullptr ? "thread copies" : has_senders ? "folded" : "in place";
    obstacle = has_senders && !is_ours_ ? "it runs in Kokkos' own launch" : "";
  }

  // Says whether the report is on.
  static __attribute__((visibility("default"))) bool start() {
    static const bool is_on = start_if_asked();
    return is_on;
  }

 private:
  static constexpr int most_arrays = 32;

  static __attribute__((noinline, cold)) bool start_if_asked() {
    const char* const asked = std::getenv("FLOATOMIC_REPORT");
    if (asked == nullptr || *asked == '\0' || asked == std::string("0")) return false;
    is_reporting = true;
    const bool has_other_tool = Kokkos::Profiling::profileLibraryLoaded();
    Kokkos::push_finalize_hook(has_other_tool ? print_with_caveat : print);
    if (has_other_tool) return true;
    // Kokkos fences before each of these. An id is the address of a call, if it has opened one.
    const auto begin = [](const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
      *id = open_call != nullptr
                ? 0
                : reinterpret_cast<std::uintptr_t>(new reported_call(label, false));
    };
    const auto end = [](std::uint64_t id) {
      if (id != 0 && id == reinterpret_cast<std::uintptr_t>(open_call)) delete open_call;
    };
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_begin_parallel_for_callback(begin);
    tools::set_begin_parallel_reduce_callback(begin);
    tools::set_end_parallel_for_callback(end);
    tools::set_end_parallel_reduce_callback(end);
    return true;
  }

  static __attribute__((noinline, cold)) void print() {
    std::fputs("floatomic:  calls  method                 ms  direct, ms       MiB  kernel\n",
               stderr);
    for (const auto* entry = kernel_records.first; entry != nullptr; entry = entry->next) {
      const kernel_record& one = entry->value;
      char direct[16] = "-";
      if (one.direct_seconds > 0)
        std::snprintf(direct, sizeof(direct), "%.3g", 1e3 * one.direct_seconds);
      std::fprintf(stderr, "%17lld  %-14s %10.3g %11s %9.1f  %s\n", one.calls, one.method,
                   1e3 * one.seconds(), direct, static_cast<double>(one.bytes) / tuning::mebibyte,
                   entry->label.c_str());
      if (*one.obstacle != '\0') std::fprintf(stderr, "%19s^ %s\n", "", one.obstacle);
    }
  }

  static void print_with_caveat() {
    print();
    std::fputs("Kernels in Kokkos' own launch are left out, as another tool is loaded.\n", stderr);
  }

  std::string label_;
  bool is_ours_;
  reported_call* outer_;
  const void* arrays_[most_arrays] = {};
  int array_count_ = 0;
  Kokkos::Timer timer_;
};

}  // namespace floatomic::detail
