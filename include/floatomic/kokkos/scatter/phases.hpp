// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/scatter/rehearsal.hpp>

// The order of a scatter's steps. A job is one target's part in one call, and has these phases:
//
//   target_facts facts()         what the cost model needs to know
//   begin(scatter_method)        on the host; a GPU block's methods begin in its kernel
//   lender lender_for(pass)      what kernels get their accessors from
//   bool needs_first_pass()      and then end_first_pass()
//   open()                       gives an object that lives while the last pass runs
//   gather()                     merges private copies into the View, or looks for errors
//   finish()                     stores a reproducible sum, unless it has an error
//   throw_if_failed()
namespace floatomic::detail {

// A reproducible sum with no bound needs a first pass, to find its scales.
enum class pass { first, last };

template <class Run, class Job, class... Jobs>
void while_open(const Run& run, Job& job, Jobs&... others) {
  [[maybe_unused]] const auto opened = job.open();
  if constexpr (sizeof...(Jobs) == 0) {
    run();
  } else {
    detail::while_open(run, others...);
  }
}

// `launch(lenders...)` runs the user's kernels. The jobs have begun.
template <class Launch, class... Jobs>
void run_phases(const Launch& launch, Jobs&... jobs) {
  if constexpr ((Jobs::lender::may_need_first_pass || ...)) {
    if ((jobs.needs_first_pass() || ...)) {
      rehearsal::run([&] { launch(jobs.lender_for(pass::first)...); });
      (jobs.end_first_pass(), ...);
    }
  }
  detail::while_open([&] { launch(jobs.lender_for(pass::last)...); }, jobs...);
  (jobs.gather(), ...);
  // Asking waits for the device. A lone sum can do without, as it checks its own errors there.
  if constexpr ((int{Jobs::lender::may_need_first_pass} + ...) > 1) (jobs.throw_if_failed(), ...);
  (jobs.finish(), ...);
  (jobs.throw_if_failed(), ...);
}

}  // namespace floatomic::detail
