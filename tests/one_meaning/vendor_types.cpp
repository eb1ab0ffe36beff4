// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Stand-ins for the vendors' types, declared after floatomic as in a host file that includes their
// headers last.

#include <floatomic/atomic.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

struct float3 {
  float x, y, z;
};

// With CUDA's name and layout, but a compensated sum.
struct alignas(16) double2 {
  double x, y;
};
double2 operator+(double2 a, double2 b) {
  const double sum = a.x + b.x;
  return {sum, a.y + b.y + (b.x - (sum - a.x))};
}

// Halves with no conversions, and the typedef of HIP's header for NVIDIA.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half {
  std::uint16_t bits;
};
struct __nv_bfloat16 {
  std::uint16_t bits;
};
using __hip_bfloat16 = __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace {

namespace fa = floatomic;

TEST(VendorTypes, AVectorWithNoOperatorsIsMemberWise) {
  EXPECT_TRUE(fa::method_of<float3>(fa::operation::add).per_member);
}

TEST(VendorTypes, AVectorsOwnOperatorCountsWhateverItsName) {
  double2 cell{1e17, 0};
  for (int i = 0; i < 100; ++i) fa::atomic_add(&cell, {1, 0});
  EXPECT_EQ(cell.x - 1e17 + cell.y, 100);
}

TEST(VendorTypes, HalvesNeedNoConversions) {
  __half half{0x3c00};
  fa::atomic_add(&half, {0x4000});
  EXPECT_EQ(half.bits, 0x4200);  // 1 + 2
  fa::detail::update<fa::detail::mul_op, false, fa::detail::settings<>>(&half, __half{0x4000});
  EXPECT_EQ(half.bits, 0x4600);
  __hip_bfloat16 brain{0x3f80};
  fa::atomic_add(&brain, {0x4000});
  EXPECT_EQ(brain.bits, 0x4040);
}

// Every finite half, and the floats at and beside the midpoint between it and the next one.
template <class Half>
void expect_exact_conversions(int fraction_bits, int lowest_exponent) {
  using fa::detail::narrowed, fa::detail::widened;
  const int one = 1 << fraction_bits, infinity = 0x8000 - one;
  const auto value_of = [=](int bits) {
    const int exponent = bits / one;
    return exponent == 0 ? std::ldexp(bits, lowest_exponent)
                         : std::ldexp(one + bits % one, lowest_exponent + exponent - 1);
  };
  const auto half_of = [](int bits) { return Half{static_cast<std::uint16_t>(bits)}; };
  for (int bits = 0; bits < infinity; ++bits) {
    const auto value = static_cast<float>(value_of(bits));
    const auto middle = static_cast<float>((value_of(bits) + value_of(bits + 1)) / 2);
    ASSERT_EQ(widened(half_of(bits)), value);
    ASSERT_EQ(widened(half_of(bits | 0x8000)), -value);
    ASSERT_EQ(narrowed<Half>(-value).bits, bits | 0x8000);
    ASSERT_EQ(narrowed<Half>(middle).bits, bits + bits % 2);
    ASSERT_EQ(narrowed<Half>(std::nextafter(middle, 0.0F)).bits, bits);
    ASSERT_EQ(narrowed<Half>(std::nextafter(middle, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(widened(half_of(infinity)), INFINITY);
  EXPECT_TRUE(std::isnan(widened(half_of(infinity + 1))));
  EXPECT_EQ(narrowed<Half>(3.4e38F).bits, infinity);
  EXPECT_EQ(narrowed<Half>(INFINITY).bits, infinity);
  EXPECT_EQ(narrowed<Half>(1e-45F).bits, 0);
  EXPECT_GT(narrowed<Half>(fa::detail::from_bytes<float>(0x7f800001)).bits, infinity);
}

TEST(VendorTypes, HalvesRoundToNearestEven) {
  expect_exact_conversions<__half>(10, -24);
  expect_exact_conversions<__nv_bfloat16>(7, -133);
}

}  // namespace
