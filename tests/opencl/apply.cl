// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Applies a list of updates with any one of the 18 functions. One kernel serves them all because
// drivers are slow to compile. Each cell, operand and old value fills the start of a ulong.

#define CALL(number, function, Real, space)                                          \
  case number:                                                                       \
    *(global Real*)old =                                                             \
        function((space Real*)(space##_cells + slot), *(global const Real*)operand); \
    break;

#define CALL_EACH(first, type, Real, space)                          \
  CALL(first + 0, floatomic_fetch_add_##type##_##space, Real, space) \
  CALL(first + 1, floatomic_fetch_min_##type##_##space, Real, space) \
  CALL(first + 2, floatomic_fetch_max_##type##_##space, Real, space)

// The control: an add that is not atomic.
static float racy_add(volatile global float* cell, float value) {
  const float old = *cell;
  *cell = old + value;
  return old;
}

// On a CPU, one thread could finish every work-group before the next wakes, and nothing would race.
// The wait is bounded because no device promises to run two work-groups at once.
static void wait_for_another_group(volatile global uint* started) {
  atomic_inc(started);
  for (int spins = 0; spins < 1 << 26 && *started < 2; ++spins) continue;
}

// A local run has one work-group, which works on a copy of the first `local_count` cells.
kernel void apply(int function, global ulong* global_cells, local ulong* local_cells,
                  uint local_count, global const uint* slots, global const ulong* operands,
                  global ulong* olds, uint update_count, global uint* started) {
  if (get_num_groups(0) > 1 && update_count > get_global_size(0) && get_local_id(0) == 0) {
    wait_for_another_group(started);
  }
  for (size_t i = get_local_id(0); i < local_count; i += get_local_size(0)) {
    local_cells[i] = global_cells[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_global_id(0); i < update_count; i += get_global_size(0)) {
    const uint slot = slots[i];
    global const ulong* const operand = operands + i;
    global ulong* const old = olds + i;
    switch (function) {
      CALL(-1, racy_add, float, global)
      CALL_EACH(0, f32, float, global)
      CALL_EACH(3, f32, float, local)
#if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
      CALL_EACH(6, f64, double, global)
      CALL_EACH(9, f64, double, local)
#endif
#ifdef cl_khr_int64_base_atomics
      CALL_EACH(12, f32x2, float2, global)
      CALL_EACH(15, f32x2, float2, local)
#endif
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_local_id(0); i < local_count; i += get_local_size(0)) {
    global_cells[i] = local_cells[i];
  }
}
