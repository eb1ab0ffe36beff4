// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/warp/guess.hpp>
#include <floatomic/detail/warp/scan.hpp>

#include <cstdint>

// Picks the way in which a meeting finds its groups (groups.hpp) and combines them (scan.hpp).
//
// Every update pays for finding out that there is nothing to combine, so the commonest case has the
// shortest way: a full warp, where each lane knows its neighbours without a search of the mask.
namespace floatomic::detail {

// `below` is the low word of the lane below.
template <bool IsHasty, class T, class Lanes>
FLOATOMIC_FUNCTION sorting sorting_for(meeting<Lanes> met, cell_key key, std::uint32_t below) {
  if (!met.any(key.low < below)) return sorting::none;
  if constexpr (IsHasty) {
    return Lanes::how_to_sort(met.lanes, key.low, below, key.cell_size, key.names_row<T>());
  } else {
    return sorting::by_match;
  }
}

// For lanes of which some have the same low word. All get the same answer.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION bool can_fold(meeting<Lanes> met, cell_key key,
                                 [[maybe_unused]] const T& value) {
  if constexpr (Form::can_overflow) {
    if (met.any(Form::is_too_large(value))) return false;
  }
  return met.agree_on(key.rest);
}

template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION bool gather_groups(meeting<Lanes> met, const runs<Lanes>& found, cell_key key,
                                      T& value, group_links& links) {
  if (found.starts == met.lanes || !detail::can_fold<Form>(met, key, value)) return false;
  links = found.links(met);
  met.sync();
  value = detail::scan_groups<Form>(met, value, links.previous);
  return true;
}

template <class Form, bool IsHasty, bool Returns, class Lanes, class T>
FLOATOMIC_FUNCTION bool gather_full_warp(meeting<Lanes> met, cell_key key, T& value,
                                         group_links& links) {
  if (IsHasty && !key.names_row<T>() && Lanes::run_densely(key.low, key.cell_size)) return false;
  const std::uint32_t below = Lanes::shuffle_up(met.lanes, key.low);
  const sorting sorts = detail::sorting_for<IsHasty, T>(met, key, below);
  if (sorts != sorting::none)
    return detail::gather_groups<Form>(met, detail::runs_in_buckets(met, sorts, key.low), key,
                                       value, links);

  const auto starts = met.voters(below != key.low) | 1U;
  if (starts == met.lanes || !detail::can_fold<Form>(met, key, value)) return false;
  links = detail::links_in_full_warp<Returns>(met, starts);
  met.sync();
  value = starts == 1 ? detail::scan_full_warp<Form, Returns>(met, value)
                      : detail::scan_runs<Form>(met, value, starts);
  return true;
}

template <class Form, bool IsHasty, class Lanes, class T>
FLOATOMIC_FUNCTION bool gather_any_lanes(meeting<Lanes> met, cell_key key, T& value,
                                         group_links& links) {
  // Lanes that have parted, as in a loop over neighbours, seldom share enough to pay for a search.
  if (IsHasty && !key.names_row<T>() && !detail::repeat_often(met, key.low)) return false;
  runs<Lanes> found(met, met.lanes, key.low);
  if constexpr (Lanes::matches) {
    const sorting sorts = detail::sorting_for<IsHasty, T>(met, key, found.neighbours_word);
    if (sorts != sorting::none) found = detail::runs_in_buckets(met, sorts, key.low);
  }
  return detail::gather_groups<Form>(met, found, key, value, links);
}

// For a min or max whose lanes all have one cell.
template <class Form, class Lanes, class T>
FLOATOMIC_FUNCTION bool gather_by_election([[maybe_unused]] meeting<Lanes> met,
                                           [[maybe_unused]] cell_key key,
                                           [[maybe_unused]] const T& value,
                                           [[maybe_unused]] group_links& links) {
  if constexpr (Form::has_keys && Lanes::reduces) {
    if (met.agree_on(word64{key.rest} << 32 | key.low)) {
      met.sync();
      links = detail::elect_winner<Form>(met, value);
      return true;
    }
  }
  return false;
}

// Groups the lanes by key, and establishes scan.hpp's invariant in `value` and `links`. Returns
// false, in all lanes alike, if it formed no groups and changed nothing. Otherwise it has
// synchronised the lanes, so that what each wrote earlier precedes its leader's update.
// Without Returns, only the leaders' totals count, and a lane may not learn which other leads it.
// IsHasty says that duplicates cost so little that it is better to miss a few than to take long.
template <class Form, bool IsHasty, bool Returns = true, class Lanes, class T>
FLOATOMIC_FUNCTION bool gather(meeting<Lanes> met, cell_key key, T& value, group_links& links) {
  if constexpr (Lanes::matches) {
    if (met.is_full()) {
      return detail::gather_by_election<Form>(met.as_full(), key, value, links) ||
             detail::gather_full_warp<Form, IsHasty, Returns>(met.as_full(), key, value, links);
    }
  }
  return detail::gather_by_election<Form>(met, key, value, links) ||
         detail::gather_any_lanes<Form, IsHasty>(met, key, value, links);
}

}  // namespace floatomic::detail
