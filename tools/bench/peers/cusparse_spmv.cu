// Times cuSPARSE on the matrices of einkorn-linalg's example `spmv-speed`, and prints the same check values.
// nvcc -O3 -std=c++17 cusparse_spmv.cu -lcusparse -o cusparse_spmv && ./cusparse_spmv [SIDE]
#include <cuda_runtime.h>
#include <cusparse.h>
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#define OK(x) do { if (int e = int(x)) { std::printf("error %d in line %d\n", e, __LINE__); std::exit(1); } } while (0)
using Columns = std::vector<int>;

unsigned mix(unsigned x) { x = (x ^ (x >> 16)) * 0x7feb352du; x = (x ^ (x >> 15)) * 0x846ca68bu; return x ^ (x >> 16); }

std::vector<double> eighths(size_t len) {
  std::vector<double> numbers(len);
  for (size_t i = 0; i < len; ++i) numbers[i] = mix(unsigned(i)) % 16 / 8.0 - 0.875;
  return numbers;
}

void stencil_row(unsigned side, int axes, unsigned row, Columns& columns) {
  for (unsigned which = 0; which < 27; ++which) {
    unsigned a = which % 3, b = which / 3 % 3, c = which / 9;
    unsigned x = row % side + a - 1, y = row / side % side + b - 1, z = row / side / side + c - 1;
    if (std::max({x, y, z}) < side && (a != 1) + (b != 1) + (c != 1) <= axes) columns.push_back(x + side * (y + side * z));
  }
}

void power_law_row(unsigned rows, unsigned reach, unsigned row, Columns& columns) {
  unsigned len = unsigned(std::min<uint64_t>((uint64_t(1) << 33) / (uint64_t(mix(row)) + 1), rows / 4));
  unsigned gap = std::max(reach / len, 1u), first = std::min(row - std::min(row, len * gap / 2), rows - len * gap);
  for (unsigned k = 0; k < len; ++k) columns.push_back(first + k * gap + mix(mix(row) + k) % gap);
}

template <class T> T* upload(const std::vector<T>& host) {
  T* device;
  OK(cudaMalloc(&device, sizeof(T) * host.size()));
  OK(cudaMemcpy(device, host.data(), sizeof(T) * host.size(), cudaMemcpyHostToDevice));
  return device;
}

// The median of 21 runs of 10 products, in microseconds for one.
template <class F> double median(F product) {
  std::vector<double> us;
  for (int run = -3; run < 21; ++run) {
    OK(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < 10; ++k) product();
    OK(cudaDeviceSynchronize());
    if (run >= 0) us.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / 10);
  }
  std::sort(us.begin(), us.end());
  return us[10];
}

template <class F> void time_matrix(cusparseHandle_t handle, const char* name, unsigned rows, F list_row) {
  Columns starts{0}, columns;
  for (unsigned row = 0; row < rows; ++row) { list_row(row, columns); starts.push_back(int(columns.size())); }
  const size_t entries = columns.size();
  std::vector<double> result(rows);
  int *d_starts = upload(starts), *d_columns = upload(columns);
  double *d_values = upload(eighths(entries)), *d_x = upload(eighths(rows)), *d_y = upload(result), one = 1, zero = 0;
  const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  for (auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    cusparseSpMatDescr_t a; cusparseDnVecDescr_t x, y; size_t bytes; void* buffer;
    OK(cusparseCreateCsr(&a, rows, rows, entries, d_starts, d_columns, d_values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    OK(cusparseCreateDnVec(&x, rows, d_x, CUDA_R_64F));
    OK(cusparseCreateDnVec(&y, rows, d_y, CUDA_R_64F));
    OK(cusparseSpMV_bufferSize(handle, plain, &one, a, x, &zero, y, CUDA_R_64F, algorithm, &bytes));
    OK(cudaMalloc(&buffer, bytes + 16));
    // Einkorn plans a product at assembly, so cuSPARSE's own planning is not timed either.
    OK(cusparseSpMV_preprocess(handle, plain, &one, a, x, &zero, y, CUDA_R_64F, algorithm, buffer));
    double us = median([&] { OK(cusparseSpMV(handle, plain, &one, a, x, &zero, y, CUDA_R_64F, algorithm, buffer)); }), check = 0;
    OK(cudaMemcpy(result.data(), d_y, sizeof(double) * rows, cudaMemcpyDeviceToHost));
    for (unsigned row = 0; row < rows; ++row) check += (row % 7 + 1) * result[row];
    std::printf("%-16s %11zu entries %10.1f us %7.1f GB/s check %.6f (algorithm %d)\n", name, entries, us,
                (12.0 * entries + 20.0 * rows) / us / 1e3, check, algorithm == CUSPARSE_SPMV_CSR_ALG1 ? 1 : 2);
    OK(cusparseDestroySpMat(a)); OK(cusparseDestroyDnVec(x)); OK(cusparseDestroyDnVec(y)); OK(cudaFree(buffer));
  }
  OK(cudaFree(d_starts)); OK(cudaFree(d_columns)); OK(cudaFree(d_values)); OK(cudaFree(d_x)); OK(cudaFree(d_y));
}

int main(int count, char** arguments) {
  const unsigned side = count > 1 ? std::atoi(arguments[1]) : 160, rows = side * side * side;
  if (side < 2 || side > 400) { std::printf("the side must be from 2 to 400\n"); return 2; }
  cusparseHandle_t handle;
  OK(cusparseCreate(&handle));
  std::printf("%u rows, on cuSPARSE\n", rows);
  time_matrix(handle, "stencil-7", rows, [&](unsigned row, Columns& to) { stencil_row(side, 1, row, to); });
  time_matrix(handle, "stencil-27", rows, [&](unsigned row, Columns& to) { stencil_row(side, 3, row, to); });
  time_matrix(handle, "power-law", rows, [&](unsigned row, Columns& to) { power_law_row(rows, rows, row, to); });
  time_matrix(handle, "power-law-banded", rows, [&](unsigned row, Columns& to) { power_law_row(rows, std::min(rows, 1024u), row, to); });
  OK(cusparseDestroy(handle));
}
