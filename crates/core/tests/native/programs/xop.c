// One function for each intrinsic of XOP and FMA4 that clang leaves in the IR.
#include <x86intrin.h>

#define ONE(type, name) type call##name(type a) { return name(a); }
#define TWO(type, name) type call##name(type a, type b) { return name(a, b); }
#define THREE(type, name) type call##name(type a, type b, type c) { return name(a, b, c); }
#define SUMS(to, from) ONE(__m128i, _mm_hadd##to##_epi##from) ONE(__m128i, _mm_hadd##to##_epu##from)
#define SHIFTS(lane) TWO(__m128i, _mm_shl_epi##lane) TWO(__m128i, _mm_sha_epi##lane)
#define PRODUCTS(name) THREE(__m128i, _mm_macc##name) THREE(__m128i, _mm_maccs##name)

SUMS(w, 8) SUMS(d, 8) SUMS(q, 8) SUMS(d, 16) SUMS(q, 16) SUMS(q, 32)
ONE(__m128i, _mm_hsubw_epi8) ONE(__m128i, _mm_hsubd_epi16) ONE(__m128i, _mm_hsubq_epi32)
SHIFTS(8) SHIFTS(16) SHIFTS(32) SHIFTS(64)
PRODUCTS(_epi16) PRODUCTS(d_epi16) PRODUCTS(_epi32) PRODUCTS(lo_epi32) PRODUCTS(hi_epi32)
THREE(__m128i, _mm_maddd_epi16) THREE(__m128i, _mm_maddsd_epi16) THREE(__m128i, _mm_perm_epi8)
ONE(__m128, _mm_frcz_ss) ONE(__m128d, _mm_frcz_sd) ONE(__m128, _mm_frcz_ps) ONE(__m256d, _mm256_frcz_pd)
THREE(__m128, _mm_maddsub_ps) THREE(__m256d, _mm256_maddsub_pd)

__m128d permute_doubles(__m128d a, __m128d b, __m128i by) { return _mm_permute2_pd(a, b, by, 2); }
__m256 permute_floats(__m256 a, __m256 b, __m256i by) { return _mm256_permute2_ps(a, b, by, 3); }
