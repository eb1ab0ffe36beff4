// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

// Stands for a host thread as the owner of copies.
//
// A copy cannot be taken from a thread that lives, as that may still know where it is. Yet a
// program may start new threads for each step. So one that ends leaves its token, and with that its
// copies, to a later thread. Tokens are never freed.
namespace floatomic::detail {

struct thread_token {
  std::atomic<bool> is_taken{true};
  thread_token* next = nullptr;
};

inline std::atomic<thread_token*> all_tokens{nullptr};

struct thread_record {
  thread_token* token = nullptr;
  std::size_t usual_copy = SIZE_MAX;  // The number of the last that it claimed.
};

// It has no destructor, so reading it needs no test.
inline thread_local thread_record own_record;

// False if there is no memory for one.
inline bool give_thread_a_token() {
  struct at_thread_exit {
    ~at_thread_exit() {
      if (own_record.token != nullptr) own_record.token->is_taken = false;
      own_record = {};
    }
  };
  thread_token*& token = own_record.token;
  if (token != nullptr) return true;
  thread_local const at_thread_exit leaves_it;
  token = all_tokens;
  while (token != nullptr && token->is_taken.exchange(true)) token = token->next;
  if (token != nullptr) return true;
  token = new (std::nothrow) thread_token;
  if (token == nullptr) return false;
  while (!all_tokens.compare_exchange_weak(token->next, token)) continue;
  return true;
}

}  // namespace floatomic::detail
