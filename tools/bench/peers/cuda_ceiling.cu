// What an NVIDIA GPU can do at best: the driver's copies, CUB, bare launches and a bare graph.
#include <cub/cub.cuh>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>
#define OK(x) do { if (auto e = (x)) { std::printf("%s\n", cudaGetErrorString(e)); std::exit(1); } } while (0)
__device__ unsigned mix(unsigned x) { x = (x ^ (x >> 16)) * 0x7feb352du; x = (x ^ (x >> 15)) * 0x846ca68bu; return x ^ (x >> 16); }
__global__ void fill(double* b, double* c, long* in, unsigned* key, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  b[i] = mix(i) / 4294967296.0; c[i] = mix(i + n) / 4294967296.0; in[i] = mix(i) % 16; key[i] = mix(i);
}
__global__ void triad(double2* a, const double2* b, const double2* c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double2 x = b[i], y = c[i];
  a[i] = {x.x + 0.4 * y.x, x.y + 0.4 * y.y};
}
__global__ void triad_checked(double* a, const double* b, const double* c, size_t n, size_t na, size_t nb, size_t nc, int* fault) {
  size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
  if (i >= n) return;
  if (i >= na || i >= nb || i >= nc) { *fault = 1; return; }
  a[i] = b[i] + 0.4 * c[i];
}
__global__ void histogram(const unsigned* key, unsigned* hist, int n) {
  __shared__ unsigned mine[256];
  mine[threadIdx.x] = 0; __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n / 4; i += gridDim.x * 256) {
    uint4 k = ((const uint4*)key)[i];
    atomicAdd(mine + k.x % 256, 1); atomicAdd(mine + k.y % 256, 1); atomicAdd(mine + k.z % 256, 1); atomicAdd(mine + k.w % 256, 1);
  }
  __syncthreads(); atomicAdd(hist + threadIdx.x, mine[threadIdx.x]);
}
__global__ void bump(double* a) { a[blockIdx.x * 256 + threadIdx.x] += 1; }
__global__ void sweep(double* v, const double* u) {
  int at = blockIdx.x * 256 + threadIdx.x;
  if (blockIdx.x % 255 && threadIdx.x % 255) v[at] = 0.25 * (u[at - 256] + u[at + 256] + u[at - 1] + u[at + 1]);
}
// A reduction whose result and ticket land in mapped host memory, which the host polls.
__global__ void reduce_polled(const double* a, volatile double* out, double ticket) {
  using Reduce = cub::BlockReduce<double, 1024>;
  __shared__ Reduce::TempStorage tmp;
  double s = Reduce(tmp).Sum(a[threadIdx.x]);
  if (threadIdx.x == 0) { out[0] = s; __threadfence_system(); out[1] = ticket; }
}
template <class F> void row(const char* name, double bytes, F run, int batch = 1) {
  std::vector<double> us;
  for (int r = -3; r < 21; ++r) {
    OK(cudaDeviceSynchronize());
    auto t = std::chrono::steady_clock::now();
    for (int b = 0; b < batch; ++b) run();
    OK(cudaDeviceSynchronize());
    if (r >= 0) us.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - t).count() / batch);
  }
  OK(cudaGetLastError());
  std::sort(us.begin(), us.end());
  std::printf("%-16s %12.2f us %9.1f GB/s\n", name, us[10], bytes / us[10] / 1e3);
}
int main() {
  const int n = 1 << 27;
  double *a, *b, *c, *host; long *in, *out; unsigned *key, *hist; void* tmp; size_t room = 1 << 26;
  OK(cudaMalloc(&a, 8l * n)); OK(cudaMalloc(&b, 8l * n)); OK(cudaMalloc(&c, 8l * n)); OK(cudaMalloc(&in, 8l * n)); OK(cudaMalloc(&out, 8l * n));
  OK(cudaMalloc(&key, 4l * n)); OK(cudaMalloc(&hist, 1024)); OK(cudaMalloc(&tmp, room)); OK(cudaHostAlloc(&host, 16, cudaHostAllocMapped));
  fill<<<n / 256, 256>>>(b, c, in, key, n);
  row("copy", 16.0 * n, [&] { cudaMemcpyAsync(a, b, 8l * n, cudaMemcpyDeviceToDevice); });
  row("triad", 24.0 * n, [&] { triad<<<n / 512, 256>>>((double2*)a, (double2*)b, (double2*)c); });
  row("triad-checked", 24.0 * n, [&] { triad_checked<<<n / 256, 256>>>(a, b, c, n, n, n, n, (int*)hist); });
  row("sum", 8.0 * n, [&] { cub::DeviceReduce::Sum(tmp, room, b, a, n); });
  row("scan", 16.0 * n, [&] { cub::DeviceScan::ExclusiveSum(tmp, room, in, out, n); });
  row("histogram", 4.0 * n, [&] { cudaMemsetAsync(hist, 0, 1024); histogram<<<132 * 8, 256>>>(key, hist, n); });
  row("launch", 0, [&] { bump<<<4, 256>>>(a); }, 1000);
  row("launch-fence", 0, [&] { bump<<<4, 256>>>(a); cudaStreamSynchronize(0); }, 1000);
  double ticket = host[1] = 0;
  row("reduce-small", 0, [&] { reduce_polled<<<1, 1024>>>(a, host, ++ticket); while (((volatile double*)host)[1] != ticket) {} }, 1000);
  cudaStream_t stream; cudaGraph_t recorded; cudaGraphExec_t graph; double* pinned;
  OK(cudaStreamCreate(&stream)); OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int step = 0; step < 201; ++step) sweep<<<256, 256, 0, stream>>>(step % 2 ? a : b, step % 2 ? b : a);
  OK(cudaStreamEndCapture(stream, &recorded)); OK(cudaGraphInstantiate(&graph, recorded)); OK(cudaHostAlloc(&pinned, 2l * n, 0));
  row("steps-graph", 0, [&] { cudaGraphLaunch(graph, stream); });
  row("round-trip-pinned", 4.0 * n, [&] { cudaMemcpyAsync(pinned, a, 2l * n, cudaMemcpyDeviceToHost); cudaMemcpyAsync(b, pinned, 2l * n, cudaMemcpyHostToDevice); });
}
