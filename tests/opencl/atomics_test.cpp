// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The answers of all 18 functions, under each way of building the header.

#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ostream>
#include <random>
#include <string>
#include <vector>

namespace {

using model::add, model::min, model::max, model::f32, model::f64, model::f32x2;
using model::bits, model::cell_type, model::operation;
constexpr double inf = model::infinity;
constexpr double nan = model::nan;

struct build {
  const char* name;
  const char* options;
};

void PrintTo(const build& b, std::ostream* out) { *out << b.name; }

constexpr build builds[] = {
    {"Default", "-cl-std=CL1.2"},
    {"ForcedCas", "-DFLOATOMIC_OPENCL_FORCE_CAS"},
    {"FastMath", "-cl-fast-relaxed-math"},
    {"ForcedCasFastMath", "-DFLOATOMIC_OPENCL_FORCE_CAS -cl-fast-relaxed-math"},
    {"OpenCL3", "-cl-std=CL3.0"},  // Reaches the explicit atomics and cl_ext_float_atomics.
};

/// Many updates to few cells.
struct workload {
  std::vector<bits> cells;
  std::vector<update> updates;

  bool explains(cell_type type, operation op, const outcome& result) const {
    std::vector<std::vector<model::call>> calls(cells.size());
    for (std::size_t i = 0; i < updates.size(); ++i) {
      calls[updates[i].slot].push_back({updates[i].operand, result.returned[i]});
    }
    for (std::size_t c = 0; c < cells.size(); ++c) {
      if (!model::is_serial(type, op, cells[c], calls[c], result.cells[c])) return false;
    }
    return true;
  }
};

constexpr cl_uint contended_updates = 1 << 15;

/// The members grow at unrelated rates, so a half-applied pair fits no serial order.
workload contended_sums(cell_type type) {
  workload w{std::vector<bits>(4), {}};
  for (cl_uint i = 0; i < contended_updates; ++i) {
    w.updates.push_back({i % 4, model::pack(type, 1 + i % 3, -1.0 - i % 7)});
  }
  return w;
}

/// Noise of both signs with NaNs among it, into cells that start as NaNs or the identity.
workload contended_extremes(cell_type type, operation op) {
  const double starts[] = {nan, -nan, op == max ? -inf : inf};
  const double rare[] = {nan, -nan, 0.0, -0.0};
  std::mt19937 random(1);
  const auto draw = [&] {
    return random() % 8 == 0 ? rare[random() % 4] : static_cast<double>(random() % 20000) - 10000;
  };
  workload w;
  for (int c = 0; c < 255; ++c)
    w.cells.push_back(model::pack(type, starts[c % 3], starts[c / 3 % 3]));
  for (cl_uint i = 0; i < contended_updates; ++i) {
    w.updates.push_back({static_cast<cl_uint>(random() % 255), model::pack(type, draw(), draw())});
  }
  return w;
}

/// Both signs of each edge of the format, from zero to the last NaN.
std::vector<bits> edge_values(cell_type scalar) {
  const auto of = [&](double x) { return model::pack(scalar, x, 0); };
  const bits sign = of(-0.0);
  std::vector<bits> values;
  for (const bits magnitude :
       {of(0), of(0) + 1, of(1), of(1) + 1, of(inf) - 1, of(inf), of(inf) + 1, of(nan), sign - 1}) {
    values.insert(values.end(), {magnitude, sign | magnitude});
  }
  return values;
}

class Atomics : public OpenCL, public testing::WithParamInterface<build> {
 protected:
  cell_type type = f32;
  address_space space = global;

  void SetUp() override {
    OpenCL::SetUp();
    if (!IsSkipped() && built_with("CL3.0") &&
        session().device.getInfo<CL_DEVICE_VERSION>() < "OpenCL 3") {
      GTEST_SKIP() << "the device predates OpenCL 3.0";
    }
  }

  static bool built_with(const char* option) {
    return std::string(GetParam().options).find(option) != std::string::npos;
  }

  /// Runs `body` with `type` and `space` set to each combination that the device serves.
  template <class Body>
  void for_each_cell_kind(const Body& body) {
    for (const cell_type t : {f32, f64, f32x2}) {
      if (!serves(t)) continue;
      for (const address_space s : {global, local}) {
        SCOPED_TRACE(std::string(std::array{"f32", "f64", "f32x2"}[t]) +
                     (s == global ? "_global" : "_local"));
        type = t;
        space = s;
        body();
      }
    }
  }

  bits both(double x) const { return model::pack(type, x, x); }

  outcome run(operation op, const workload& w) const {
    return apply(GetParam().options, function_number(op, type, space), space, w.cells, w.updates);
  }

  /// Applies the operands one by one. `states` are the cell's values before and after each.
  void expect_steps(operation op, const std::vector<double>& operands,
                    const std::vector<double>& states) const {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const outcome result = run(op, {{both(states[i])}, {{0, both(operands[i])}}});
      EXPECT_EQ(result.returned[0], both(states[i])) << "operand " << operands[i];
      EXPECT_EQ(result.cells[0], both(states[i + 1])) << states[i] << " with " << operands[i];
    }
  }

  /// Checks max as given, and min on the negated values.
  void expect_max_and_min(std::vector<double> operands, std::vector<double> states) const {
    expect_steps(max, operands, states);
    for (double& x : operands) x = -x;
    for (double& x : states) x = -x;
    expect_steps(min, operands, states);
  }

  /// The final value of one cell after `count` concurrent updates.
  template <class Operand>
  bits reduce(operation op, bits start, int count, const Operand& operand) const {
    workload w{{start}, {}};
    for (int i = 0; i < count; ++i) w.updates.push_back({0, operand(i)});
    return model::canonical(type, run(op, w).cells[0]);
  }
};

INSTANTIATE_TEST_SUITE_P(OpenCL, Atomics, testing::ValuesIn(builds),
                         testing::PrintToStringParamName());

TEST_P(Atomics, MinAndMaxGiveTheKnownAnswers) {
  for_each_cell_kind([&] {
    expect_max_and_min({3}, {nan, 3});  // A stored NaN leaves, whatever the two signs.
    expect_max_and_min({3}, {-nan, 3});
    expect_max_and_min({-3}, {nan, -3});
    expect_max_and_min({-3}, {-nan, -3});
    expect_max_and_min({-0.0, 0.0, -0.0}, {-1, -0.0, 0.0, 0.0});
    expect_max_and_min({-inf, -0.0153, -0.883}, {-inf, -inf, -0.0153, -0.0153});
    expect_steps(min, {4, 16}, {8, 4, 4});
    EXPECT_EQ(reduce(max, both(-1), 512, [&](int i) { return both(i); }), both(511));
    EXPECT_EQ(reduce(min, both(inf), 10, [&](int) { return both(inf); }), both(inf));
  });
}

TEST_P(Atomics, NanNeverErasesTheRunningExtreme) {
  for_each_cell_kind([&] {
    const double operands[] = {5, nan, 1};
    std::array order{0, 1, 2};
    do {
      bits highest = both(-inf);
      bits lowest = both(inf);
      for (const int i : order) {
        highest = reduce(max, highest, 1, [&](int) { return both(operands[i]); });
        lowest = reduce(min, lowest, 1, [&](int) { return both(operands[i]); });
      }
      EXPECT_EQ(highest, both(5));
      EXPECT_EQ(lowest, both(1));
    } while (std::next_permutation(order.begin(), order.end()));
  });
}

TEST_P(Atomics, MinAndMaxMatchTheModelOnEveryPairOfEdgeValues) {
  for_each_cell_kind([&] {
    const std::vector<bits> edges = edge_values(type == f64 ? f64 : f32);
    workload w;
    for (const bits a : edges) {
      for (const bits b : edges) {
        // A pair's second member has the roles swapped, so that each side can win one member.
        w.updates.push_back(
            {static_cast<cl_uint>(w.cells.size()), type == f32x2 ? a << 32 | b : b});
        w.cells.push_back(type == f32x2 ? b << 32 | a : a);
      }
    }
    for (const operation op : {min, max}) {
      const outcome result = run(op, w);
      EXPECT_EQ(result.returned, w.cells);
      for (const update& u : w.updates) {
        ASSERT_EQ(model::canonical(type, result.cells[u.slot]),
                  model::combine(type, op, w.cells[u.slot], u.operand))
            << (op == min ? "min of " : "max of ") << std::hex << w.cells[u.slot] << " and "
            << u.operand;
      }
    }
  });
}

TEST_P(Atomics, AddGivesTheKnownAnswers) {
  for_each_cell_kind([&] {
    expect_steps(add, {1.25, 1.25, 1.25, 1.25}, {0, 1.25, 2.5, 3.75, 5});
    EXPECT_EQ(reduce(add, both(0), 512, [&](int i) { return model::pack(type, 1, i); }),
              model::pack(type, 512, 130816));
    EXPECT_EQ(reduce(add, both(0), 128, [&](int) { return model::pack(type, 1, 2); }),
              model::pack(type, 128, 256));
    // A loop that compared floats would never end on these.
    EXPECT_EQ(reduce(add, both(nan), 512, [&](int) { return both(1); }), both(nan));
    EXPECT_EQ(reduce(add, model::pack(type, nan, 0), 512, [&](int) { return both(1); }),
              model::pack(type, nan, 512));
  });
}

TEST_P(Atomics, ContendedCallsFitOneSerialOrder) {
  for_each_cell_kind([&] {
    for (const operation op : {add, min, max}) {
      const workload w = op == add ? contended_sums(type) : contended_extremes(type, op);
      EXPECT_TRUE(w.explains(type, op, run(op, w))) << std::array{"add", "min", "max"}[op];
    }
  });
}

TEST_F(OpenCL, RacyAddFailsTheSerialOrderCheck) {
  if (session().device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() < 2) {
    GTEST_SKIP() << "one compute unit cannot race";
  }
  // A busy CPU may run the work-groups one after another many times before two overlap.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  const workload w = contended_sums(f32);
  while (w.explains(f32, add, apply(builds[0].options, racy_add, global, w.cells, w.updates))) {
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline) << "no update was ever lost";
  }
}

TEST_F(OpenCL, ForcedCasKeepsSubnormalSums) {
  if ((session().device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) == 0) {
    GTEST_SKIP() << "the device has no float subnormals";
  }
  for (const address_space space : {global, local}) {
    const outcome result =
        apply("-DFLOATOMIC_OPENCL_FORCE_CAS", function_number(add, f32, space), space,
              {model::pack(f32, 0x1.8p-126, 0)}, {{0, model::pack(f32, -0x1p-126, 0)}});
    EXPECT_EQ(result.cells[0], model::pack(f32, 0x1p-127, 0));
  }
}

}  // namespace
