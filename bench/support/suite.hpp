// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <functional>
#include <string>
#include <vector>

// What the benchmark programs share, apart from kernels.
namespace bench {

// One contender, ready to be timed. The report knows it only by its name, as report/results.py
// says.
struct trial {
  std::string name;
  double updates;
  std::function<double()> run;       // Resets the cells, and gives the seconds of one run.
  std::function<bool()> is_correct;  // Judges the run just made.
  std::function<double()> copies{};  // If set, the most memory held, in copies of the target.
};

// Adds a benchmark that races the trials, with the counters "NAME G/s" and "NAME copies" for each.
// Its name has the form row/column, which the report splits.
void add_cell(const std::string& name, std::function<std::vector<trial>()> prepare);

// A main function: reads Google Benchmark's options and runs what `enrol` adds. Arguments that are
// not options go to `enrol`. Returns nonzero if any result was wrong.
int run_suite(int argc, char** argv, const std::function<void(int, char**)>& enrol);

}  // namespace bench
