// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>

// Output that is complete or else an error. Failures throw std::system_error: "NAME: cannot write".
namespace column_stats {

// Makes a closed pipe or a limit on file size an error to report, where a signal would end the run.
void ignore_write_signals();

void flush_standard_output();

// New contents for a file. They wait in a draft beside it, so that the file is as it was until
// `commit`. A device, a pipe or a file that is already open cannot be replaced, and is written at
// once.
class pending_file {
 public:
  using writer = std::function<void(std::FILE*)>;

  pending_file(std::string path, const writer& write);
  void commit();

 private:
  // Removes a draft that was not committed, also if the constructor throws.
  struct draft {
    std::filesystem::path path;
    draft() = default;
    draft(const draft&) = delete;
    draft& operator=(const draft&) = delete;
    ~draft();
  };

  std::string name_;
  std::filesystem::path destination_;
  draft draft_;
};

}  // namespace column_stats
