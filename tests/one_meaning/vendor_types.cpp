// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Stand-ins for the vendors' types, declared after floatomic as in a host file that includes their
// headers last.

#include <floatomic/atomic.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

struct alignas(8) float2 {
  float x, y;
};
float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }

struct float3 {
  float x, y, z;
};
float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

// A user's own type, with a vendor's name but not its layout.
struct double2 {
  double high, low;
};
double2 operator+(double2 a, double2 b) { return {a.high + b.high, 0}; }

// A user's own declaration comes first.
struct alignas(16) float4 {
  float x, y, z, w;
};
float4 operator+(float4 a, float4 /*b*/) { return a; }
template <>
struct floatomic::memberwise<float4> {};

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

struct alignas(8) float2 {
  float x, y;
  float2 operator+(float2 other) const { return other; }
};

template <class T>
constexpr bool adds_per_member = fa::method_of<T>(fa::operation::add).per_member;

TEST(VendorTypes, VectorsAreMemberWiseWhateverIsIncludedFirst) {
  EXPECT_TRUE(adds_per_member<::float2>);
  EXPECT_TRUE(adds_per_member<float3>);
}

TEST(VendorTypes, UsersTypesOfTheSameNameKeepTheirOperators) {
  EXPECT_FALSE(adds_per_member<float2>);
  EXPECT_FALSE(adds_per_member<double2>);
  EXPECT_FALSE(adds_per_member<float4>);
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
