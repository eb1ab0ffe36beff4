# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Source text that asks the compiler about itself."""

# Such a Clang cannot turn an integer min or max into a loop, so the library never asks for one, and
# the atomic flags change only sums. Its output then holds the name ONLY_SUMS.
ONLY_SUMS = "flags_speak_only_of_sums"
ONLY_SUMS_PROBE = f"""
#if __has_extension(clang_atomic_attributes) && __clang_major__ < 22
__attribute__((device)) int {ONLY_SUMS};
#endif
"""
