// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Every kind of call on the shared memory of the blocks of a cluster, which sm_90 brought. Each
// block has one cell, at the same offset, and all the cluster's threads work on all the cells.

#include "harness/parallel.hpp"

#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <climits>
#include <type_traits>

namespace {

namespace fa = floatomic;
using harness::scramble;

// Every sum and operand stays below 2048, and so is exact in a half.
constexpr int blocks = 4, block_threads = 64, rounds = 4, clusters = 264;
constexpr int calls = blocks * block_threads * rounds;

enum class call { add, min, max, store, fetch_add, fetch_min, fetch_max, fetch_xor, exchange };
constexpr const char* call_names[] = {"add",       "min",       "max",       "store and load",
                                      "fetch_add", "fetch_min", "fetch_max", "fetch_xor",
                                      "exchange"};

template <class Member>
struct alignas(2 * sizeof(Member)) two {
  Member x, y;
};

// A cell stands for an integer. Both members of a pair hold it, unless the pair is torn.
template <class T>
struct coding {
  static __device__ T of(int n) { return T(static_cast<float>(n)); }
  static __device__ int number(T x) { return static_cast<int>(static_cast<float>(x)); }
};

template <class Member>
struct coding<two<Member>> {
  static __device__ two<Member> of(int n) { return {Member(n), Member(n)}; }
  static __device__ int number(two<Member> p) { return p.x == p.y ? int(p.x) : INT_MIN; }
};

// The lanes of a warp aim at one block, at blocks in runs of 8, or at any block.
__host__ __device__ int target_of(int cluster, int item) {
  const int run = cluster % 3 == 0 ? 32 : cluster % 3 == 1 ? 8 : 1;
  return static_cast<int>(scramble(cluster * calls + item / run) % blocks);
}

// Apart from adds, all operands differ. Half the clusters see only the sign that starts out losing.
__host__ __device__ int operand_of(call what, int cluster, int item) {
  if (what == call::add || what == call::fetch_add) return 1;
  const int thread = item % (calls / rounds), round = item / (calls / rounds);
  const int rising =
      round * (calls / rounds) + thread * 77 % (calls / rounds) - (cluster % 2 ? calls : calls / 2);
  return what == call::min || what == call::fetch_min ? -rising : rising;
}

__host__ __device__ int start_of(call what) {
  if (what == call::add || what == call::fetch_add) return 0;
  return what == call::min || what == call::fetch_min ? 2000 : -2000;
}

template <class Backend, class T>
__device__ T perform(call what, T* cell, T x) {
  const fa::policy<Backend> policy;
  switch (what) {
    case call::add: fa::atomic_add(cell, x, policy); return x;
    case call::min: fa::atomic_min(cell, x, policy); return x;
    case call::max: fa::atomic_max(cell, x, policy); return x;
    case call::store: fa::atomic_store(cell, x, policy); return fa::atomic_load(cell, policy);
    case call::fetch_add: return fa::atomic_fetch_add(cell, x, policy);
    case call::fetch_min: return fa::atomic_fetch_min(cell, x, policy);
    case call::fetch_max: return fa::atomic_fetch_max(cell, x, policy);
    case call::fetch_xor:
      if constexpr (std::is_integral_v<T>) x = fa::atomic_fetch_xor(cell, x, policy);
      return x;
    default: return fa::atomic_exchange(cell, x, policy);
  }
}

template <class Backend, class T>
__global__ void __cluster_dims__(blocks) contend(call what, int* returned, int* last) {
#if __CUDA_ARCH__ >= 900
  __shared__ T own;
  const auto group = cooperative_groups::this_cluster();
  const int cluster = static_cast<int>(blockIdx.x) / blocks;
  if (threadIdx.x == 0) own = coding<T>::of(start_of(what));
  group.sync();
#pragma unroll 1
  for (int item = static_cast<int>(group.thread_rank()); item < calls; item += calls / rounds) {
    T* const cell = group.map_shared_rank(&own, target_of(cluster, item));
    const T operand = coding<T>::of(operand_of(what, cluster, item));
    returned[cluster * calls + item] = coding<T>::number(perform<Backend>(what, cell, operand));
  }
  group.sync();
  if (threadIdx.x == 0) last[blockIdx.x] = coding<T>::number(own);
#endif
}

int applied(call what, int cell, int operand) {
  if (what == call::add || what == call::fetch_add) return cell + operand;
  if (what == call::min || what == call::fetch_min) return std::min(cell, operand);
  if (what == call::max || what == call::fetch_max) return std::max(cell, operand);
  return what == call::fetch_xor ? cell ^ operand : operand;
}

bool cell_is_right(call what, int cluster, int block, const int* returned, int last) {
  int expected = start_of(what);
  std::vector<int> operands, seen{last}, written{expected}, replaced{last};
  for (int item = 0; item < calls; ++item) {
    if (target_of(cluster, item) != block) continue;
    const int operand = operand_of(what, cluster, item), old = returned[item];
    expected = applied(what, expected, operand);
    operands.push_back(operand);
    seen.push_back(old);
    if (applied(what, old, operand) == old) continue;
    written.push_back(applied(what, old, operand));
    replaced.push_back(old);
  }
  if (what == call::store) {
    return operands.empty() || std::all_of(seen.begin(), seen.end(), [&](int x) {
             return std::find(operands.begin(), operands.end(), x) != operands.end();
           });
  }
  if (what != call::exchange && last != expected) return false;
  if (what < call::fetch_add) return true;
  // In a serial order, each value that was written is replaced exactly once, or is the last.
  std::sort(written.begin(), written.end());
  std::sort(replaced.begin(), replaced.end());
  return written == replaced;
}

template <class Backend, class T>
int faults_of(const char* type) {
  const gpu::array<int> returned{std::vector<int>(clusters * calls)};
  const gpu::array<int> last{std::vector<int>(clusters * blocks)};
  std::printf("%s on %s\n", Backend::name, type);
  std::fflush(stdout);
  int faults = 0;
  for (int number = 0; number <= static_cast<int>(call::exchange); ++number) {
    const auto what = static_cast<call>(number);
    if (what == call::fetch_xor && !std::is_integral_v<T>) continue;
    contend<Backend, T><<<clusters * blocks, block_threads>>>(what, returned.data(), last.data());
    const std::vector<int> olds = returned.read(), lasts = last.read();
    int wrong = 0;
    for (int i = 0; i < clusters * blocks; ++i) {
      wrong += !cell_is_right(what, i / blocks, i % blocks, &olds[i / blocks * calls], lasts[i]);
    }
    if (wrong == 0) continue;
    std::printf("  %s: %d of %d cells are wrong\n", call_names[number], wrong, clusters * blocks);
    ++faults;
  }
  return faults;
}

template <class... Backends>
int faults_on() {
  return ((faults_of<Backends, __half>("half") + faults_of<Backends, float>("float") +
           faults_of<Backends, double>("double") + faults_of<Backends, long>("long") +
           faults_of<Backends, two<float>>("two floats") +
           faults_of<Backends, two<double>>("two doubles")) +
          ...);
}

}  // namespace

int main() try {
  harness::skip_without_processor();
  int has_clusters = 0;
  gpu::check(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  if (has_clusters == 0) {
    std::puts("Skipped: this GPU has no clusters.");
    return 77;
  }
  const int faults = faults_on<fa::backend::ptx, fa::backend::cuda, fa::backend::cas>();
  std::printf("%d faults\n", faults);
  return faults == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
