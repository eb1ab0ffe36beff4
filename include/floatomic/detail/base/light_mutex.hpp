// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <pthread.h>

namespace floatomic::detail {

// For the host. Including <mutex> would add a hundredth to the parse of each file.
struct light_mutex {
  pthread_mutex_t native = PTHREAD_MUTEX_INITIALIZER;
};

class locked {
 public:
  explicit locked(light_mutex& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_.native); }
  locked(const locked&) = delete;
  void operator=(const locked&) = delete;
  ~locked() { pthread_mutex_unlock(&mutex_.native); }

 private:
  light_mutex& mutex_;
};

}  // namespace floatomic::detail
