/* The commonest of OpenCL's functions, which a real driver links in. Any other stays a call. */
#pragma once
#define __WHYASM_INLINE static inline __attribute__((overloadable, always_inline, nodebug))

#ifdef __AMDGCN__
#define __WHYASM_BY_AXIS(name, builtin, otherwise)                                                                       \
  __WHYASM_INLINE size_t name(uint axis) {                                                                               \
    return axis == 0 ? builtin##_x() : axis == 1 ? builtin##_y() : axis == 2 ? builtin##_z() : otherwise;                \
  }
__WHYASM_BY_AXIS(get_local_id, __builtin_amdgcn_workitem_id, 0)
__WHYASM_BY_AXIS(get_group_id, __builtin_amdgcn_workgroup_id, 0)
__WHYASM_BY_AXIS(get_local_size, __builtin_amdgcn_workgroup_size, 1)
__WHYASM_BY_AXIS(get_global_size, __builtin_amdgcn_grid_size, 1)

/* A launch is taken to have no offset, and groups of one size. */
__WHYASM_INLINE size_t get_global_id(uint axis) {
  return (uint)get_group_id(axis) * (uint)get_local_size(axis) + (uint)get_local_id(axis);
}
__WHYASM_INLINE size_t get_num_groups(uint axis) { return (uint)get_global_size(axis) / (uint)get_local_size(axis); }
__WHYASM_INLINE void mem_fence(cl_mem_fence_flags flags) {
  if (flags) __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
}
__WHYASM_INLINE void barrier(cl_mem_fence_flags flags) {
  if (flags) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (flags) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#endif

/* A name that is defined for one type is no longer declared for the others, so each has all of them. */
#define __WHYASM_WIDTHS(each, S) each(S, S) __WHYASM_VECTORS(each, S)
#define __WHYASM_VECTORS(each, S) each(S##2, S) each(S##3, S) each(S##4, S) each(S##8, S) each(S##16, S)
#define __WHYASM_ONE(T, name, builtin) __WHYASM_INLINE T name(T x) { return __builtin_elementwise_##builtin(x); }
#define __WHYASM_TWO(T, name, builtin) __WHYASM_INLINE T name(T x, T y) { return __builtin_elementwise_##builtin(x, y); }
#define __WHYASM_ORDERED(T, S)                                                                                           \
  __WHYASM_INLINE T min(T x, T y) { return y < x ? y : x; }                                                              \
  __WHYASM_INLINE T max(T x, T y) { return x < y ? y : x; }
#define __WHYASM_INTEGER(T, S)                                                                                           \
  __WHYASM_ORDERED(T, S)                                                                                                 \
  __WHYASM_INLINE T clamp(T x, T low, T high) { return min(max(x, low), high); }
#define __WHYASM_FLOAT(T, S)                                                                                             \
  __WHYASM_ORDERED(T, S)                                                                                                 \
  __WHYASM_ONE(T, fabs, abs) __WHYASM_ONE(T, sqrt, sqrt) __WHYASM_ONE(T, floor, floor) __WHYASM_ONE(T, ceil, ceil)       \
  __WHYASM_ONE(T, trunc, trunc) __WHYASM_ONE(T, rint, rint) __WHYASM_TWO(T, fmin, min) __WHYASM_TWO(T, fmax, max)        \
  __WHYASM_INLINE T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }                                    \
  __WHYASM_INLINE T mad(T x, T y, T z) { return x * y + z; }                                                             \
  __WHYASM_INLINE T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }
/* A vector beside scalars. */
#define __WHYASM_MIXED(T, S)                                                                                             \
  __WHYASM_INLINE T min(T x, S y) { return min(x, (T)y); }                                                               \
  __WHYASM_INLINE T max(T x, S y) { return max(x, (T)y); }                                                               \
  __WHYASM_INLINE T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
#define __WHYASM_MIXED_FLOAT(T, S)                                                                                       \
  __WHYASM_MIXED(T, S)                                                                                                   \
  __WHYASM_INLINE T fmin(T x, S y) { return fmin(x, (T)y); }                                                             \
  __WHYASM_INLINE T fmax(T x, S y) { return fmax(x, (T)y); }
#define __WHYASM_INTEGERS(S) __WHYASM_WIDTHS(__WHYASM_INTEGER, S) __WHYASM_VECTORS(__WHYASM_MIXED, S)
#define __WHYASM_FLOATS(S) __WHYASM_WIDTHS(__WHYASM_FLOAT, S) __WHYASM_VECTORS(__WHYASM_MIXED_FLOAT, S)

__WHYASM_INTEGERS(char) __WHYASM_INTEGERS(uchar) __WHYASM_INTEGERS(short) __WHYASM_INTEGERS(ushort)
__WHYASM_INTEGERS(int) __WHYASM_INTEGERS(uint) __WHYASM_INTEGERS(long) __WHYASM_INTEGERS(ulong)
__WHYASM_FLOATS(float)
#ifdef cl_khr_fp64
__WHYASM_FLOATS(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__WHYASM_FLOATS(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
