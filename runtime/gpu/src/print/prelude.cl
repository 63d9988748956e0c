#ifdef FAST_MATH
#pragma OPENCL FP_CONTRACT ON
#else
#pragma OPENCL FP_CONTRACT OFF
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif

typedef uchar u8;
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;

#ifdef cl_intel_vec_len_hint
// Intel's driver for CPUs can mix up work-items that have branched apart, if it runs them as vector lanes.
#define ONE_BY_ONE __attribute__((intel_vec_len_hint(1)))
#else
#define ONE_BY_ONE
#endif
#define KERNEL(group_size) __kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) ONE_BY_ONE void
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define SHARED(name, first, words) __local u64 name[words]
#define LOCAL_ID ((u32)get_local_id(0))
#define GROUP_ID ((u32)get_group_id(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#ifdef POCL_DEVICE_ADDRESS_BITS
// PoCL 3.1 takes a branch that directly follows a barrier to be the same for the whole group, and it adds barriers of its
// own at the starts of blocks. The store parts them.
#define begin_block() do { volatile u32 own = 0; } while (0)
// If its optimiser finds a way for a loop never to end, it adds a barrier that only some reach. This keeps a way out.
static inline bool always(void) {
  volatile bool truth = true;
  return truth;
}
#else
#define begin_block()
#define always() true
#endif

// Compilers take a choice between two compared floats for a minimum or maximum, in which a zero may have either sign.
#ifdef PTX
static inline f32 compared_f32(f32 value) {
  asm("mov.b32 %0, %1;" : "=f"(value) : "f"(value));
  return value;
}
static inline f64 compared_f64(f64 value) {
  asm("mov.b64 %0, %1;" : "=d"(value) : "d"(value));
  return value;
}
#else
// The group's third number is 0, but they cannot know that.
#define compared_f32(x) as_float(as_uint(x) | (u32)get_group_id(2))
#define compared_f64(x) as_double(as_ulong(x) | (u64)get_group_id(2))
#endif

#define bits_to_f32 as_float
#define bits_to_f64 as_double
#define f32_to_bits as_uint
#ifdef PTX
// The shift by zero keeps the high half in use, for the reason that prelude.cuh gives.
#define f64_to_bits(x) (as_ulong(x) >> get_group_id(2))
#else
#define f64_to_bits as_ulong
#endif

#define count_ones_u32 (u32)popcount
#define count_ones_u64 (u32)popcount
#define leading_zeros_u32 (u32)clz
#define leading_zeros_u64 (u32)clz
#define trailing_zeros_u32(x) (u32)popcount(~(x) & ((x) - 1))
#define trailing_zeros_u64 trailing_zeros_u32

static inline u32 reverse_bits_u32(u32 x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
  return as_uint(as_uchar4(x).wzyx);
}
#define reverse_bits_u64(x) upsample(reverse_bits_u32((u32)(x)), reverse_bits_u32((u32)((x) >> 32)))

#ifdef PTX
static inline u32 opaque_u32(u32 value) {
  asm("mov.b32 %0, %1;" : "=r"(value) : "r"(value));
  return value;
}
// NVIDIA's assembler may fuse a product whose rounding is not spelt out.
static inline f32 multiply_f32(f32 a, f32 b) {
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}
static inline f64 multiply_f64(f64 a, f64 b) {
  asm("mul.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
  return a;
}
static inline f32 atomic_add_f32(__global f32* at, f32 value) {
  asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(value) : "l"(at), "f"(value) : "memory");
  return value;
}
static inline f64 atomic_add_f64(__global f64* at, f64 value) {
  asm volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(value) : "l"(at), "d"(value) : "memory");
  return value;
}
static inline u32 warp_shuffle(u32 mask, u32 value, u32 from) {
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;" : "=r"(value) : "r"(value), "r"(from), "r"(mask));
  return value;
}
static inline u32 warp_running() {
  u32 lanes;
  asm volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}
static inline u32 warp_ballot(u32 mask, bool condition) {
  u32 lanes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(lanes) : "r"((u32)condition), "r"(mask));
  return lanes;
}
#define warp_barrier(mask) asm volatile("bar.warp.sync %0;" : : "r"(mask) : "memory")
#define device_fence() asm volatile("membar.gl;" : : : "memory")
// The host reads results only once the kernel has ended.
#define host_fence()
#else
#define multiply_f32(a, b) ((a) * (b))
#define multiply_f64(a, b) ((a) * (b))
#endif
