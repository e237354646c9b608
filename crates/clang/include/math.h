#pragma once
#include <__whyasm_libc.h>
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#undef INFINITY
#undef NAN
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.31830988618379067154
#define M_2_PI (2 * M_1_PI)
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

/* C++ has these as functions. */
#ifndef __cplusplus
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)
#endif

/* The functions on a type T, whose names end in S. */
#define __WHYASM_MATHS(T, S)                                                                                             \
  __WHYASM_PLAIN T fabs##S(T), sqrt##S(T), cbrt##S(T), floor##S(T), ceil##S(T), trunc##S(T), round##S(T), rint##S(T),    \
      nearbyint##S(T), exp##S(T), exp2##S(T), expm1##S(T), log##S(T), log2##S(T), log10##S(T), log1p##S(T), logb##S(T),  \
      sin##S(T), cos##S(T), tan##S(T), asin##S(T), acos##S(T), atan##S(T), sinh##S(T), cosh##S(T), tanh##S(T),           \
      asinh##S(T), acosh##S(T), atanh##S(T), erf##S(T), erfc##S(T), tgamma##S(T), lgamma##S(T), pow##S(T, T),            \
      atan2##S(T, T), hypot##S(T, T), fmod##S(T, T), remainder##S(T, T), fmin##S(T, T), fmax##S(T, T), fdim##S(T, T),    \
      copysign##S(T, T), nextafter##S(T, T), fma##S(T, T, T), ldexp##S(T, int), scalbn##S(T, int), frexp##S(T, int *),   \
      modf##S(T, T *), remquo##S(T, T, int *), nan##S(const char *);                                                     \
  __WHYASM_PLAIN int ilogb##S(T);                                                                                        \
  __WHYASM_PLAIN long lround##S(T), lrint##S(T);                                                                         \
  __WHYASM_PLAIN long long llround##S(T), llrint##S(T);
__WHYASM_BEGIN
typedef float float_t;
typedef double double_t;
__WHYASM_MATHS(float, f)
__WHYASM_MATHS(double, )
__WHYASM_MATHS(long double, l)
__WHYASM_END
