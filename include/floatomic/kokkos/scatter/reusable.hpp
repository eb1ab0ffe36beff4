// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace floatomic::detail {

// Something that the copies of a target share, and that one call at a time may use.
template <class T>
class reusable {
  struct state {
    std::atomic<bool> is_in_use{false};
    T value{};
  };

 public:
  struct release {
    std::shared_ptr<state> owner;
    void operator()(T* /*value*/) const { owner->is_in_use = false; }
  };
  using lease = std::unique_ptr<T, release>;

  // Null if another call has it.
  lease take() const {
    if (state_->is_in_use.exchange(true)) return nullptr;
    return lease(&state_->value, release{state_});
  }

 private:
  std::shared_ptr<state> state_ = std::make_shared<state>();
};

}  // namespace floatomic::detail
