// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The track-length tally of Monte Carlo transport.

#include "applications/applications.hpp"
#include "applications/reproducible.hpp"

namespace bench {

constexpr int groups = 8;

// Each particle starts on a line through the box, and walks from cell to cell until it is absorbed
// or escapes. Now and then it drops to the next energy group.
template <class Memory>
struct track_lengths {
  using layout = default_layout;
  using data_type = double**;
  int count, side;

  template <class Out>
  KOKKOS_FUNCTION void operator()(int p, const Out& flux) const {
    unsigned random = hash(static_cast<unsigned>(p) + 1);
    const auto next = [&](int choices) {
      random = random * 1664525 + 1013904223;
      return static_cast<int>((random >> 16) * static_cast<unsigned>(choices) >> 16);
    };
    int x = next(side), y = side / 2, z = side / 2, group = 0;
    const auto is_inside = [&](int layer) { return 0 <= layer && layer < side; };
    while (is_inside(x) && is_inside(y) && is_inside(z)) {
      flux(x + side * (y + side * z), group) += next(1024) * 0x1p-10;
      if (next(16) == 0) return;
      if (next(4) == 0 && group < groups - 1) ++group;
      const int axis = next(3), step = 2 * next(2) - 1;
      x += axis == 0 ? step : 0;
      y += axis == 1 ? step : 0;
      z += axis == 2 ? step : 0;
    }
  }
};

namespace {

auto make_track_lengths(scale size) {
  const int side = size.of_side(64);
  return sum_problem<track_lengths>({side * side * side, groups}, size.of(1 << 20), side);
}

}  // namespace

void add_tracks(scale size) { add_as_written("track lengths", make_track_lengths, size); }

}  // namespace bench
