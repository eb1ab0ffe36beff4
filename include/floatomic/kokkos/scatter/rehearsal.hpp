// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/cell_array.hpp>
#include <floatomic/kokkos/detail/space.hpp>

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

// Keeps reproducible sums right when one runs inside another's `accumulate`.
//
// A sum with no bound runs its kernels twice, and the first pass is a rehearsal that only finds the
// scales. But those kernels may also add to an enclosing sum, or hold a whole inner one, which
// would then count twice. So a rehearsal saves what it could change of other sums, and puts it
// back.
//
// Invariant: after a rehearsal, every other reproducible sum of this thread, and its View, is as
// it was before. Cost: none, unless sums are nested; then a copy of each, and global fences.
namespace floatomic::detail {

// Saves some state, and gives the function that restores it.
using checkpoint = std::function<std::function<void()>()>;

template <class DataType, class Space>
struct cell_backup {
  using T = typename cell_array<DataType>::value_type;
  T* original;
  cell_positions<cell_array<DataType>::rank> positions;
  Kokkos::View<T*, typename Space::memory_space> copy;
  bool restores;

  KOKKOS_FUNCTION void operator()(std::int64_t position) const {
    T &in_original = original[positions.offset_of(position)], &in_copy = copy.data()[position];
    (restores ? in_original : in_copy) = restores ? in_copy : in_original;
  }

  void run(const Space& space) const {
    const auto count = static_cast<std::int64_t>(copy.size());
    Kokkos::parallel_for("floatomic::reproducible::backup", long_range<Space>(space, 0, count),
                         *this);
    space.fence();
  }
};

template <class Space, class DataType>
std::function<void()> saved_cells(const Space& space, const cell_array<DataType>& cells) {
  using backup_type = cell_backup<DataType, Space>;
  backup_type backup{cells.data,
                     {cells.shape, packing::row_major},
                     decltype(backup_type::copy)(
                         Kokkos::ViewAllocateWithoutInitializing("floatomic::reproducible::backup"),
                         static_cast<std::size_t>(cells.shape.size())),
                     false};
  backup.run(space);
  backup.restores = true;
  return [space, backup] { backup.run(space); };
}

// Lists a sum as taking contributions, for as long as this lives.
class open_sum {
 public:
  explicit open_sum(checkpoint save)
      : save_(std::move(save)), outer_(std::exchange(innermost(), this)) {}
  ~open_sum() { innermost() = outer_; }
  open_sum(const open_sum&) = delete;
  void operator=(const open_sum&) = delete;

  template <class Use>
  static void for_each(Use use) {
    for (const open_sum* sum = innermost(); sum != nullptr; sum = sum->outer_) use(sum->save_);
  }

 private:
  static const open_sum*& innermost() {
    static thread_local const open_sum* sum = nullptr;
    return sum;
  }

  checkpoint save_;
  const open_sum* outer_;
};

class rehearsal {
 public:
  template <class Launch>
  static void run(const Launch& launch) {
    rehearsal own;
    open_sum::for_each([&](const checkpoint& save) { own.protect(save); });
    own.outer_ = std::exchange(innermost(), &own);
    try {
      launch();
    } catch (...) {
      own.end();
      throw;
    }
    own.end();
  }

  // The rehearsal that this thread is in, or null.
  static rehearsal* current() { return innermost(); }

  void protect(const checkpoint& save) {
    Kokkos::fence();  // The user's kernels may be on any instance.
    restorers_.push_back(save());
  }

 private:
  static rehearsal*& innermost() {
    static thread_local rehearsal* one = nullptr;
    return one;
  }

  void end() {
    innermost() = outer_;
    if (!restorers_.empty()) Kokkos::fence();
    for (; !restorers_.empty(); restorers_.pop_back()) restorers_.back()();
  }

  std::vector<std::function<void()>> restorers_;
  rehearsal* outer_ = nullptr;
};

}  // namespace floatomic::detail
