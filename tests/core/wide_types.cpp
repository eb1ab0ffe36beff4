// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "core/enrol.hpp"

#include <array>
#include <complex>
#include <cstdint>

namespace core {

struct three_floats {
  float x, y, z;
};
struct four_floats {
  float at[4];
};
struct two_doubles {
  double x, y;
};
struct three_doubles {
  double x, y, z;
};
struct seven_floats {
  float mass, position[3], velocity[3];
};
struct tensor {
  double at[3][3];
};

struct one_double {
  double x;
};
struct alignas(4096) mostly_padding {
  float at[5];
};
struct ends_in_an_integer {
  double at[8];
  long count;
};
static_assert(fa::detail::member_count<one_double> == 1 &&
              fa::detail::member_count<mostly_padding> == 5 &&
              fa::detail::member_count<std::array<float, 1000>> == 1000 &&
              !fa::detail::has_members<ends_in_an_integer>);

template <class Value, class Index>
type_facts indexed_facts(const char* name) {
  return {name, sizeof(Value) == 4 ? binary32 : binary64, 1, meaning::indexed, sizeof(Index)};
}

void enrol_wide_types() {
  enrol_once<three_floats>({"three_floats", binary32, 3});
  enrol<four_floats>({"four_floats", binary32, 4});
  enrol<two_doubles>({"two_doubles", binary64, 2});
  enrol_once<three_doubles>({"three_doubles", binary64, 3});
  enrol_once<seven_floats, fa::per_member>({"seven_floats", binary32, 7}, "per_member");
  enrol_once<tensor>({"tensor", binary64, 9});
  enrol_once<std::complex<double>, fa::per_member>({"complex_double", binary64, 2}, "per_member");

  using std::int32_t, std::int64_t;
  const type_facts narrow = indexed_facts<float, int32_t>("indexed_float_int32");
  enrol<fa::indexed<float, int32_t>>(narrow);
  enrol_once<fa::indexed<float, int32_t>, fa::propagate_nan>(narrow, "strict");
  enrol<fa::indexed<double, int32_t>>(indexed_facts<double, int32_t>("indexed_double_int32"));
  enrol_once<fa::indexed<float, int64_t>>(indexed_facts<float, int64_t>("indexed_float_int64"));
  enrol_once<fa::indexed<double, int64_t>>(indexed_facts<double, int64_t>("indexed_double_int64"));
}

}  // namespace core
