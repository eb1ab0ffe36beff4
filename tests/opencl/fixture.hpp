// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs apply.cl on the device.
#pragma once

#include "host.hpp"
#include "model.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

enum address_space { global, local };

struct update {
  cl_uint slot;
  model::bits operand;
};

struct outcome {
  std::vector<model::bits> cells;
  std::vector<model::bits> returned;  // One for each update.
};

inline std::string read_project_file(const std::string& path) {
  std::ifstream file(FLOATOMIC_SOURCE_DIR "/" + path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class OpenCL : public testing::Test {
 protected:
  static constexpr int racy_add = -1;

  void SetUp() override {
    if (!host::find_device()) GTEST_SKIP() << host::no_device;
  }

  // Never destroyed, like the kernels below: a driver may have unloaded before static destructors.
  static const host::session& session() {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): SetUp has checked.
    static const auto* const shared = new host::session(*host::find_device());
    return *shared;
  }

  static bool serves(model::cell_type type) {
    return type == model::f32 || (session().has("cl_khr_int64_base_atomics") &&
                                  (type != model::f64 || session().has("cl_khr_fp64")));
  }

  /// The numbering of apply.cl.
  static int function_number(model::operation op, model::cell_type type, address_space space) {
    return 6 * type + 3 * space + op;
  }

  /// Applies all the updates at once.
  static outcome apply(const std::string& options, int function, address_space space,
                       const std::vector<model::bits>& cells, const std::vector<update>& updates) {
    std::vector<cl_uint> slots;
    std::vector<model::bits> operands;
    for (const update& u : updates) {
      slots.push_back(u.slot);
      operands.push_back(u.operand);
    }
    const host::session& s = session();
    cl::Kernel& kernel = apply_kernel(options);
    const std::size_t group =
        std::min<std::size_t>(128, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(s.device));
    const cl::Buffer cell_buffer = s.upload(cells);
    const cl::Buffer old_buffer = s.upload(std::vector<model::bits>(updates.size()));
    s.run(kernel, space == local ? group : 32 * group, group, function, cell_buffer,
          cl::Local(cells.size() * sizeof(model::bits)),
          static_cast<cl_uint>(space == local ? cells.size() : 0), s.upload(slots),
          s.upload(operands), old_buffer, static_cast<cl_uint>(updates.size()),
          s.upload(std::vector<cl_uint>{0}));
    return {s.download<model::bits>(cell_buffer), s.download<model::bits>(old_buffer)};
  }

 private:
  static cl::Kernel& apply_kernel(const std::string& options) {
    static auto* const built = new std::map<std::string, cl::Kernel>;
    cl::Kernel& kernel = (*built)[options];
    if (kernel() == nullptr) {
      kernel =
          cl::Kernel(session().build(read_project_file("tests/opencl/apply.cl"), options), "apply");
    }
    return kernel;
  }
};
