// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/cell_array.hpp>
#include <floatomic/kokkos/detail/element.hpp>
#include <floatomic/kokkos/scatter/host/host_copies.hpp>
#include <floatomic/kokkos/scatter/reproducible/reproducible_host.hpp>
#include <floatomic/local_sum.hpp>

#include <cstdint>
#include <type_traits>

// What `access()` gives on a ScatterReproducible. Each real of a value has a binned cell.
namespace floatomic::detail {

// Whether a host thread looks its page up once for a row of the View. If not, a row is one value.
template <class DataType, packing Order>
inline constexpr bool has_binned_rows = pages_by_row<DataType> && Order == packing::row_major;

// The cells as a host thread sees them.
template <class Real>
struct thread_bins {
  host_bins<Real>* all;
  floating_bins<Real>* const* table;

  template <class Addend>
  KOKKOS_FORCEINLINE_FUNCTION void add([[maybe_unused]] std::int64_t row_start,
                                       [[maybe_unused]] std::int64_t in_row,
                                       [[maybe_unused]] const Addend& x) const {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (std::is_same_v<Addend, Real>) {
      all->add(table, row_start, in_row, x);
    } else {
      all->add(row_start + in_row, x);
    }
#endif
  }
};

template <class T, class Bins>
struct binned_cell {
  using value_type = T;
  Bins bins;
  std::int64_t row_start, in_row;

  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void contribute(const T& x) const {
    const auto reals = detail::reals_in(x);
    for (int m = 0; m < reals_of<T>::count; ++m)
      add(m, std::is_same_v<Op, sub_op> ? detail::negated(reals.at[m]) : reals.at[m]);
  }

  template <class Addend>
  KOKKOS_FORCEINLINE_FUNCTION void add(int member, const Addend& x) const {
    if constexpr (std::is_same_v<Bins, thread_bins<typename reals_of<T>::real>>) {
      bins.add(row_start, in_row + member, x);
    } else {
      bins.add(row_start + in_row + member, x);
    }
  }
};

template <class T, class Bins>
class binned_element : public element<binned_cell<T, Bins>, add_op> {
  using base = element<binned_cell<T, Bins>, add_op>;

 public:
  using base::base;
  using base::update;
  using base::operator+=;
  using base::operator-=;

  // Templates, so that `+= {x, y}` still means a T.
  template <class Sum, class = std::enable_if_t<std::is_same_v<Sum, local_sum<T>>>>
  KOKKOS_FUNCTION void operator+=(const Sum& sum) const {
    for (int m = 0; m < reals_of<T>::count; ++m) this->cell_.add(m, sum_members::at(sum, m));
  }
  template <class Sum, class = std::enable_if_t<std::is_same_v<Sum, local_sum<T>>>>
  KOKKOS_FUNCTION void operator-=(const Sum& sum) const {
    for (int m = 0; m < reals_of<T>::count; ++m)
      this->cell_.add(m, sum_members::at(sum, m).negated());
  }
  template <class Sum, class = std::enable_if_t<std::is_same_v<Sum, local_sum<T>>>>
  KOKKOS_FUNCTION void update(const Sum& sum) const {
    *this += sum;
  }
};

template <class DataType, class Bins, packing Order>
class binned_accessor {
  using T = typename cell_array<DataType>::value_type;
  using shape_type = shape<cell_array<DataType>::rank>;

 public:
  using value_type = T;

  // The constants let the compiler drop a multiplication and two additions.
  KOKKOS_FORCEINLINE_FUNCTION binned_accessor(Bins bins, const shape_type& packed)
      : bins_(bins), shape_(packed) {
    shape_.strides[Order == packing::row_major ? shape_.length - 1 : 0] = 1;
    shape_.offset_of_zeros = 0;
    for (std::int64_t& first : shape_.first_indices) first = 0;
  }

  // A copy may reach another thread.
  KOKKOS_FUNCTION binned_accessor(const binned_accessor& other)
      : binned_accessor(other.bins_, other.shape_) {
#if defined(FLOATOMIC_PASS_HOST)
    if constexpr (std::is_same_v<Bins, thread_bins<typename reals_of<T>::real>>) {
      if (bins_.all != nullptr) bins_.table = bins_.all->empty_table();
    }
#endif
  }
  void operator=(const binned_accessor&) = delete;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION binned_element<T, Bins> operator()(Indices... indices) const {
    const auto place = shape_.place_of(indices...);
    const std::int64_t in_row = has_binned_rows<DataType, Order> ? place.in_row : 0;
    const std::int64_t row_start = place.row_start + place.in_row - in_row;
    constexpr int reals = reals_of<T>::count;
    return binned_element<T, Bins>({bins_, row_start * reals, in_row * reals});
  }

  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION binned_element<T, Bins> operator[](Index index) const {
    return (*this)(index);
  }

 private:
  Bins bins_;
  shape_type shape_;
};

}  // namespace floatomic::detail
