// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "column_stats/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

namespace column_stats {
namespace {

namespace fs = std::filesystem;

struct close_file {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using open_file = std::unique_ptr<std::FILE, close_file>;

void require(bool succeeded, const std::string& name, const char* failure = ": cannot write") {
  const int cause = errno;
  if (!succeeded) throw std::system_error(cause, std::generic_category(), name + failure);
}

void flush(std::FILE* stream, const std::string& name) {
  require(std::fflush(stream) == 0 && std::ferror(stream) == 0, name);
}

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

// The file that a chain of links ends at, which need not exist. Empty if the chain leads through
// /proc, as /dev/fd/3 does: such a link stands for an open file, not for a name.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path());
    if (folder.string().rfind("/proc/", 0) == 0) return {};
    path = folder / fs::read_symlink(path);
  }
  return path;
}

void copy_permissions(const struct stat& from, int to, const std::string& name) {
  // Only root may give a file away, and only a member may give it to a group.
  [[maybe_unused]] const bool has_group =
      fchown(to, from.st_uid, from.st_gid) == 0 || fchown(to, geteuid(), from.st_gid) == 0;
  require(fchmod(to, from.st_mode & 0777) == 0, name);
}

}  // namespace

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void flush_standard_output() { flush(stdout, "standard output"); }

pending_file::pending_file(std::string path, const writer& write) : name_(std::move(path)) {
  struct stat earlier{};
  const bool exists = stat(name_.c_str(), &earlier) == 0;
  require(exists || errno == ENOENT, name_);
  if (exists && is_standard_output(earlier)) {
    write(stdout);  // Opening it again would start at its beginning.
    flush(stdout, name_);
    return;
  }

  if (!exists || S_ISREG(earlier.st_mode)) destination_ = follow_links(name_);
  const bool is_replaced = !destination_.empty();
  open_file stream;
  if (is_replaced) {
    // A rename would not ask for the file's own permission.
    require(!exists || access(name_.c_str(), W_OK) == 0, name_);
    const fs::path beside =
        destination_.parent_path() / (".column_stats." + std::to_string(std::random_device()()));
    stream.reset(std::fopen(beside.c_str(), "wx"));
    require(stream != nullptr, name_, ": cannot write in its folder");
    draft_.path = beside;
    if (exists) copy_permissions(earlier, fileno(stream.get()), name_);
  } else {
    stream.reset(std::fopen(name_.c_str(), "a"));
    require(stream != nullptr, name_);
  }
  write(stream.get());
  flush(stream.get(), name_);
  require(!is_replaced || fsync(fileno(stream.get())) == 0, name_);
  require(std::fclose(stream.release()) == 0, name_);
}

void pending_file::commit() {
  if (draft_.path.empty()) return;
  require(std::rename(draft_.path.c_str(), destination_.c_str()) == 0, name_);
  draft_.path.clear();
}

pending_file::draft::~draft() {
  if (!path.empty()) std::remove(path.c_str());
}

}  // namespace column_stats
