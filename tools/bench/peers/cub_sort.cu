// Times CUB's radix sort on as many random keys as einkorn-sort has. Its scratch is allocated outside the timed part.
// nvcc -O3 -std=c++17 -arch=native cub_sort.cu -o cub_sort && ./cub_sort
#include <cub/device/device_radix_sort.cuh>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>
#define OK(x) do { if (int e = int(x)) { std::printf("error %d in line %d\n", e, __LINE__); std::exit(1); } } while (0)

int main() {
  const int len = 1 << 26;
  std::vector<unsigned> keys(len);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  unsigned *from, *to;
  void* scratch = nullptr;
  size_t bytes = 0;
  OK(cudaMalloc(&from, sizeof(unsigned) * len));
  OK(cudaMalloc(&to, sizeof(unsigned) * len));
  OK(cudaMemcpy(from, keys.data(), sizeof(unsigned) * len, cudaMemcpyHostToDevice));
  OK(cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, len));
  OK(cudaMalloc(&scratch, bytes));
  std::vector<double> ms;
  for (int run = -1; run < 11; ++run) {
    OK(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    OK(cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, len));
    OK(cudaDeviceSynchronize());
    if (run >= 0) ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  OK(cudaMemcpy(keys.data(), to, sizeof(unsigned) * len, cudaMemcpyDeviceToHost));
  if (!std::is_sorted(keys.begin(), keys.end())) { std::printf("the keys are not sorted\n"); return 1; }
  std::sort(ms.begin(), ms.end());
  std::printf("%-32s%10.3f ms\n", "cub::DeviceRadixSort::SortKeys", ms[5]);
}
