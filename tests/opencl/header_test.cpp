// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The header as part of a user's program: its text and its refusals.

#include "fixture.hpp"

#include <string>

namespace {

TEST(OpenCLSource, IsTheHeaderByteForByte) {
  EXPECT_EQ(floatomic::opencl_source, read_project_file("backends/opencl/opencl.h"));
}

class LesserDevice : public OpenCL {
 protected:
  /// Builds one call as if the device lacked `extension`. Gives the log of a failure, or nothing.
  static std::string errors_without(const std::string& extension, const std::string& call) {
    const cl::Program program(session().context,
                              "#undef " + extension + "\n" + floatomic::opencl_source +
                                  "kernel void k(global void* cell) { " + call + "; }");
    try {
      program.build();
      return "";
    } catch (const cl::Error&) {
      return "failed: " + program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(session().device);
    }
  }

  static void expect_refusal(const std::string& extension, const std::string& call,
                             const std::string& reason) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, errors_without(extension, call));
    EXPECT_EQ(errors_without(extension, "floatomic_fetch_max_f32_global((global float*)cell, 1)"),
              "");
  }
};

TEST_F(LesserDevice, RefusesOnlyTheCallsThatNeedDouble) {
  expect_refusal("cl_khr_fp64", "floatomic_fetch_add_f64_global(cell, 1)",
                 "floatomic: f64 needs cl_khr_fp64");
}

TEST_F(LesserDevice, RefusesOnlyTheCallsThatNeed64BitAtomics) {
  expect_refusal("cl_khr_int64_base_atomics",
                 "floatomic_fetch_min_f32x2_global((global float2*)cell, (float2)(1, 2))",
                 "floatomic: f32x2 needs cl_khr_int64_base_atomics");
}

}  // namespace
