// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

double through_automatic(float* cell);
double through_cas(float* cell);

int main() {
  float cell = 0;
  return through_automatic(&cell) == 12 && through_cas(&cell) == 13 ? 0 : 1;
}
