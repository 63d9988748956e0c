typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

extern __shared__ __align__(16) u64 shared_words[];

#define KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define SHARED(name, first, words) u64* const name = shared_words + first
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x

#define group_barrier __syncthreads
#define warp_barrier __syncwarp
#define warp_shuffle __shfl_sync
#define warp_running __activemask
#define warp_ballot __ballot_sync
#define device_fence __threadfence
#define host_fence __threadfence_system

#define multiply_f32(a, b) ((a) * (b))
#define multiply_f64(a, b) ((a) * (b))
#define bits_to_f32 __uint_as_float
#define bits_to_f64(bits) __longlong_as_double((i64)(bits))
#define f32_to_bits __float_as_uint
// From sm_90 on, NVIDIA's assembler can miscompile an f64 minimum or maximum of which only the low half is used.
// Grids have one dimension, so this shifts by a zero that it cannot see, and keeps the high half in use.
#define f64_to_bits(x) ((u64)__double_as_longlong(x) >> blockIdx.z)

static __device__ __forceinline__ u32 opaque_u32(u32 value) {
  asm("mov.b32 %0, %1;" : "=r"(value) : "r"(value));
  return value;
}

// NVRTC takes a choice between a float and a zero for a minimum or maximum, in which a zero may have either sign.
static __device__ __forceinline__ f32 compared_f32(f32 value) {
  asm("mov.b32 %0, %1;" : "=f"(value) : "f"(value));
  return value;
}
static __device__ __forceinline__ f64 compared_f64(f64 value) {
  asm("mov.b64 %0, %1;" : "=d"(value) : "d"(value));
  return value;
}

#define count_ones_u32 (u32)__popc
#define count_ones_u64 (u32)__popcll
#define leading_zeros_u32 (u32)__clz
#define leading_zeros_u64 (u32)__clzll
#define trailing_zeros_u32(x) (u32)__clz(__brev(x))
#define trailing_zeros_u64(x) (u32)__clzll(__brevll(x))
#define reverse_bits_u32 __brev
#define reverse_bits_u64 __brevll
