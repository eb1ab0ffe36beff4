// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <functional>
#include <string>

// What the benchmark programs share, apart from kernels.
namespace bench {

struct measurement {
  double seconds;
  double updates;
  bool is_correct;
};

// Names have the form row/column/contender, which the report splits.
void add(const std::string& name, std::function<measurement()> measure);

// A main function: reads Google Benchmark's options and runs what `enrol` adds. Arguments that are
// not options go to `enrol`. Returns nonzero if any result was wrong.
int run_suite(int argc, char** argv, const std::function<void(int, char**)>& enrol);

}  // namespace bench
