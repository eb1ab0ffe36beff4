// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/held_view.hpp>
#include <floatomic/kokkos/scatter/blocks/learner.hpp>
#include <floatomic/kokkos/scatter/cost_model.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_finish.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_share.hpp>
#include <floatomic/kokkos/scatter/reusable.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

// A reproducible sum in one call: its phases, and the steps that it takes with other MPI ranks.
namespace floatomic::detail {

struct single_process {};

// What a reproducible target holds: its View, and the integers that the sums are made in.
template <class DataType, class Space, class Policy>
struct reproducible_store {
  using array = reproducible_array<DataType, Policy>;
  using real = typename array::real;
  using cell = typename array::integers::cell;
  using words_view = Kokkos::View<word64*, typename Space::memory_space>;
  static constexpr std::int64_t status_words = sizeof(reproducible_status) / sizeof(word64);

  reproducible_store() = default;

  template <class View>
  explicit reproducible_store(const View& target)
      : view(target),
        count(view.cells().shape.size() * array::reals),
        words(Kokkos::ViewAllocateWithoutInitializing("floatomic::reproducible"),
              static_cast<std::size_t>(count * cell::words + status_words)) {}

  held_view<DataType, Space> view;
  std::int64_t count = 0;  // Of reals.
  words_view words;        // Those of all the cells, and then the status.
  word_of<real> bound = float_format<real>::infinity;
  reusable<std::unique_ptr<typename array::pages_type>> pages;  // Its lease is also the turn.
  kept_learner<Space> learner;
};

template <class DataType, class Space, class Policy, class Ranks = single_process>
class reproducible_job {
  using store_type = reproducible_store<DataType, Space, Policy>;
  using array = typename store_type::array;
  using cell = typename store_type::cell;
  using limbs = typename cell::limbs;
  using pass_cells = typename array::pass_cells;
  using T = typename array::T;
  using positions = cell_positions<cell_array<DataType>::rank>;
  static constexpr bool can_page = runs_on_host<Space> && settings_of<Policy>::adapts;
  static constexpr bool has_ranks = !std::is_same_v<Ranks, single_process>;

 public:
  using lender = reproducible_lender<DataType, Policy>;

  reproducible_job(const Space& space, const store_type& store, const Ranks& ranks = {})
      : space_(space),
        store_(store),
        target_(store.view.cells()),
        ranks_(ranks),
        turn_(store.pages.take()),
        sums_{store.words.data(), store.count,
              reinterpret_cast<reproducible_status*>(store.words.data() + status_index()),
              store.bound} {
    if (!turn_) {
      throw std::logic_error(
          "floatomic: this reproducible target is in the middle of another sum; make a target for "
          "each");
    }
  }

  target_facts facts() const {
    target_facts facts;
    facts.cells = store_.count;
    facts.cell_bytes = sizeof(limbs);
    facts.alignment = alignof(limbs);
    facts.span = store_.count;
    facts.columns =
        array::gathered_reals > 1 ? target_.shape.extents[target_.shape.length - 1] : array::reals;
    facts.are_columns_adjacent = true;
    facts.can_copy = settings_of<Policy>::adapts;
    facts.can_copy_whole = false;
    facts.is_unshared = settings_of<Policy>::in_thread;
    if (runs_on_host<Space>) facts.asked = scatter_method::private_pages;
    return facts;
  }

  const kept_learner<Space>& learner() const { return store_.learner; }

  void begin(scatter_method method = scatter_method::private_pages) {
    if (method == scatter_method::private_pages) begin_pages();
    if (rehearsal* const outer = rehearsal::current()) outer->protect([&] { return save_view(); });
    Kokkos::deep_copy(space_, store_.words, word64{0});
    if constexpr (has_ranks) {
      require_agreement(ranks_, target_.shape.extents, target_.rank, sizeof(T), array::reals,
                        store_.bound);
    }
  }

  lender lender_for(pass which) const {
    const pass_cells& cells = which == pass::first ? first_pass_ : last_pass_;
    const bool is_quick = cells.pages != nullptr && sums_.is_bounded();
    return {{{cells, &cells, is_quick ? sums_.usual_for(0) : usual_terms<typename array::real>(),
              nullptr},
             target_.shape.packed(packing::row_major, array::reals)}};
  }

  bool needs_first_pass() const { return !sums_.is_bounded(); }

  void end_first_pass() const {
    if constexpr (has_ranks) {
      on_host(cell::head * store_.count, store_.count,
              [&](word64* heads) { share_scales(ranks_, heads, store_.count); });
    }
  }

  open_sum open() const {
    return open_sum([this] { return save_sums(); });
  }

  void gather() const {
    merge_pages();
    if constexpr (has_ranks) {
      on_host(0, status_index() + store_type::status_words,
              [&](word64* all) { share_sums(ranks_, typename array::real{}, all, store_.count); });
    }
    // Under a modest bound, only the adding threads can have met an error, and they have said so.
    if (has_ranks || !sums_.is_bounded() || cell::can_overflow(sums_.scale_of(0)))
      add_to_view("floatomic::reproducible::check", true);
    if constexpr (has_ranks) {
      on_host(status_index(), 1, [&](word64* errors) { share_errors(ranks_, errors); });
    }
  }

  void finish() const { add_to_view("floatomic::reproducible::round", false); }

  void throw_if_failed() const {
    using host_words = Kokkos::View<word64*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
    word64 errors = 0;
    Kokkos::deep_copy(space_, host_words(&errors, 1), part(status_index(), 1));
    space_.fence();
    detail::raise_sum_errors(errors);
  }

 private:
  std::int64_t status_index() const { return store_.count * cell::words; }

  void begin_pages() {
    if constexpr (can_page) {
      if (!*turn_) {
        *turn_ = std::make_unique<typename array::pages_type>(
            space_, page_geometry{store_.count, 1}, updates_that_pay_for_a_page,
            facts().memory_bound());
      }
      last_pass_.pages = turn_->get();
      last_pass_.pages->clear();
    }
  }

  // Calls `use(first index, cells, size)` for each thread's copy of each page.
  template <class Use>
  void for_each_copy([[maybe_unused]] const Use& use) const {
    if constexpr (can_page) {
      if (last_pass_.pages == nullptr) return;
      space_.fence();
      last_pass_.pages->for_each_page(
          space_, "floatomic::reproducible::merge",
          [&](std::int64_t first, std::int64_t size, limbs* const* copies, int count) {
            for (int i = 0; i < count; ++i) use(first, copies[i], size);
          });
    }
  }

  void merge_pages() const {
    for_each_copy([sums = sums_](std::int64_t first, const limbs* copy, std::int64_t size) {
      for (std::int64_t i = 0; i < size; ++i)
        sums.add_plainly(sums.word(cell::first_limb, first + i), first + i, copy[i]);
    });
  }

  // The pages stay with their threads, which may go on adding.
  void blank_pages() const {
    for_each_copy([](std::int64_t /*first*/, limbs* copy, std::int64_t size) {
      std::fill_n(copy, size, limbs{});
    });
  }

  auto part(std::int64_t first, std::int64_t size) const {
    return Kokkos::subview(store_.words, std::make_pair(first, first + size));
  }

  void add_to_view(const char* label, bool is_dry_run) const {
    Kokkos::parallel_for(label, long_range<Space>(space_, 0, target_.shape.size()),
                         reproducible_finish<DataType, Policy>{
                             sums_, target_.data, {target_.shape, packing::row_major}, is_dry_run});
  }

  // Lets `change` edit some of the words in host memory.
  template <class Change>
  void on_host(std::int64_t first, std::int64_t size, Change change) const {
    const auto words = part(first, size);
    const auto mirror = Kokkos::create_mirror_view(words);
    Kokkos::deep_copy(space_, mirror, words);
    space_.fence();
    change(mirror.data());
    Kokkos::deep_copy(space_, words, mirror);
    space_.fence();
  }

  std::function<void()> save_sums() const {
    merge_pages();
    blank_pages();
    return [this, restore = detail::saved_cells(
                      space_, cell_array<word64*>::template of<Space>(store_.words))] {
      blank_pages();
      restore();
    };
  }

  std::function<void()> save_view() const {
    if (shares_target<settings_of<Policy>>) {
      throw std::logic_error(
          "floatomic: a sum into a View that others update cannot be undone, so it cannot run "
          "inside a reproducible sum with no bound; give the outer sum a bound");
    }
    // The inner target, and the user's handle on its View, may be gone by then.
    return [restore = detail::saved_cells(space_, target_), kept = store_.view] { restore(); };
  }

  Space space_;
  const store_type& store_;
  cell_array<DataType> target_;
  Ranks ranks_;
  typename decltype(store_type::pages)::lease turn_;
  typename array::integers sums_;
  pass_cells first_pass_{sums_, pass::first, nullptr}, last_pass_{sums_, pass::last, nullptr};
};

}  // namespace floatomic::detail
