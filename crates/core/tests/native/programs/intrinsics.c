// Prints a hash of what each intrinsic gives, over many inputs.
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

#define ROUNDS 200
typedef union {
  __m128i i; __m128 s; __m128d d;
#ifdef __AVX2__
  __m256i I; __m256 S; __m256d D;
#endif
  unsigned char bytes[32]; int ints[8]; float floats[8]; double doubles[4]; unsigned n; unsigned long word;
} Value;

static Value inputs[ROUNDS + 2], out;
static int cells[64];

static void fill(void) {
  unsigned seed = 1;
  for (int round = 0; round < ROUNDS + 2; round++)
    for (int at = 0; at < 8; at++) {
      seed = seed * 1664525 + 1013904223;
      Value *v = &inputs[round];
      cells[(round + at) % 64] = seed;
      switch (round / 8 % 5) {
        case 0: v->floats[at] = (int)seed / 3e7f; break;
        case 1: v->doubles[at / 2] = (int)seed / 3e7; break;
        case 2: v->ints[at] = at % 2 ? 0 : seed >> 27; break;
        case 3: v->ints[at] = seed >> 30 ? 0x41424341 : -1; break;
        default: v->ints[at] = seed ^ seed >> 15;
      }
    }
}

__attribute__((noinline)) static unsigned mix(unsigned hash, const void *result, int size) {
  while (size--) hash = hash * 31 + ((const unsigned char *)result)[size];
  return hash;
}

#define TRY(...) { \
  unsigned hash = 0; \
  for (const Value *a = inputs, *b = a + 1, *c = a + 2; a < inputs + ROUNDS; a++, b++, c++) { \
    __auto_type result = (__VA_ARGS__); \
    hash = mix(hash, &result, sizeof result); \
  } \
  printf("%08x %s\n", hash, #__VA_ARGS__); }

// With AVX2 each is tried at both widths.
#ifdef __AVX2__
#define WIDE(...) TRY(__VA_ARGS__)
#else
#define WIDE(...)
#endif
#define INTS(name, ...) TRY(_mm_##name(a->i, b->i, ##__VA_ARGS__)) WIDE(_mm256_##name(a->I, b->I, ##__VA_ARGS__))
#define FLOATS(name) TRY(_mm_##name##_ps(a->s, b->s)) TRY(_mm_##name##_pd(a->d, b->d)) \
  WIDE(_mm256_##name##_ps(a->S, b->S)) WIDE(_mm256_##name##_pd(a->D, b->D))
#define SCALARS(name) TRY(_mm_##name##_ss(a->s, b->s)) TRY(_mm_##name##_sd(a->d, b->d))
#define SHIFT(name, lane) TRY(_mm_##name##_##lane(a->i, b->i)) TRY(_mm_##name##i_##lane(a->i, 5)) \
  TRY(_mm_##name##i_##lane(a->i, 300)) TRY(_mm_##name##i_##lane(a->i, b->n % 70)) \
  WIDE(_mm256_##name##_##lane(a->I, b->i)) WIDE(_mm256_##name##i_##lane(a->I, b->n % 70))
#define COMPARE(name) SCALARS(comi##name) SCALARS(ucomi##name)
#define STRINGS(name) TRY(_mm_cmpistr##name(a->i, b->i, 12)) TRY(_mm_cmpestr##name(a->i, c->n % 20, b->i, c->ints[2] % 20, 0x44))
#define TEST(name) TRY(_mm_##name##_si128(a->i, b->i)) WIDE(_mm256_##name##_si256(a->I, b->I)) \
  WIDE(_mm_##name##_ps(a->s, b->s)) WIDE(_mm256_##name##_pd(a->D, b->D))
// Of two NaNs either may come out, so these are cleared first.
#define CLEAN(x) _mm_and_ps(x, _mm_cmpord_ps(x, x))

static void integers(void) {
  INTS(avg_epu8) INTS(avg_epu16) INTS(madd_epi16) INTS(maddubs_epi16) INTS(mulhi_epi16) INTS(mulhi_epu16)
  INTS(mulhrs_epi16) INTS(sad_epu8) INTS(mpsadbw_epu8, 5) INTS(shuffle_epi8) INTS(alignr_epi8, 3) INTS(mul_epi32)
  INTS(hadd_epi16) INTS(hadd_epi32) INTS(hadds_epi16) INTS(hsub_epi16) INTS(hsub_epi32) INTS(hsubs_epi16)
  INTS(sign_epi8) INTS(sign_epi16) INTS(sign_epi32) INTS(packs_epi16) INTS(packs_epi32) INTS(packus_epi16) INTS(packus_epi32)
  SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(srl, epi16) SHIFT(srl, epi32) SHIFT(srl, epi64)
  SHIFT(sra, epi16) SHIFT(sra, epi32)
  TRY(_mm_minpos_epu16(a->i)) TRY(_mm_movemask_epi8(a->i)) TRY(_mm_blendv_epi8(a->i, b->i, c->i))
  WIDE(_mm256_movemask_epi8(a->I)) WIDE(_mm256_blendv_epi8(a->I, b->I, c->I)) WIDE(_mm256_permutevar8x32_epi32(a->I, b->I))
#ifdef __AVX2__
  INTS(sllv_epi32) INTS(sllv_epi64) INTS(srlv_epi32) INTS(srlv_epi64) INTS(srav_epi32)
#endif
}

static void floats(void) {
  FLOATS(min) FLOATS(max) FLOATS(hsub) SCALARS(min) SCALARS(max) SCALARS(cmplt) SCALARS(cmpnge) SCALARS(cmpunord)
  COMPARE(eq) COMPARE(neq) COMPARE(lt) COMPARE(le) COMPARE(gt) COMPARE(ge) TEST(testz) TEST(testc) TEST(testnzc)
  TRY(_mm_hadd_ps(CLEAN(a->s), CLEAN(b->s))) TRY(_mm_hadd_pd(a->d, b->d)) TRY(_mm_addsub_ps(a->s, b->s)) TRY(_mm_addsub_pd(a->d, b->d))
  TRY(_mm_dp_ps(CLEAN(a->s), CLEAN(b->s), 0x7b)) TRY(_mm_dp_pd(a->d, _mm_set_pd(2, 3), 0x31)) TRY(_mm_insert_ps(a->s, b->s, 0x9a))
  TRY(_mm_rcp_ps(a->s)) TRY(_mm_rcp_ss(a->s)) TRY(_mm_rsqrt_ps(a->s)) TRY(_mm_rsqrt_ss(a->s))
  TRY(_mm_floor_ps(a->s)) TRY(_mm_ceil_pd(a->d)) TRY(_mm_round_ss(a->s, b->s, 11)) TRY(_mm_floor_sd(a->d, b->d))
  TRY(_mm_cvtss_si32(a->s)) TRY(_mm_cvttss_si32(a->s)) TRY(_mm_cvtsd_si32(a->d)) TRY(_mm_cvttsd_si32(a->d))
  TRY(_mm_cvtps_epi32(a->s)) TRY(_mm_cvttps_epi32(a->s)) TRY(_mm_cvtpd_epi32(a->d)) TRY(_mm_cvttpd_epi32(a->d))
  TRY(_mm_cvtpd_ps(a->d)) TRY(_mm_cvtsd_ss(a->s, b->d)) TRY(_mm_movemask_ps(a->s)) TRY(_mm_movemask_pd(a->d))
  TRY(_mm_blendv_ps(a->s, b->s, c->s)) TRY(_mm_blendv_pd(a->d, b->d, c->d))
#ifdef __x86_64__
  TRY(_mm_cvtss_si64(a->s)) TRY(_mm_cvttss_si64(a->s)) TRY(_mm_cvtsd_si64(a->d)) TRY(_mm_cvttsd_si64(a->d))
#endif
  WIDE(_mm256_rcp_ps(a->S)) WIDE(_mm256_round_pd(a->D, 8)) WIDE(_mm256_addsub_ps(a->S, b->S)) WIDE(_mm256_cmp_ps(a->S, b->S, 29))
  WIDE(_mm_cmp_sd(a->d, b->d, 21)) WIDE(_mm256_cvtpd_epi32(a->D)) WIDE(_mm256_cvttpd_epi32(a->D)) WIDE(_mm256_cvtpd_ps(a->D))
  WIDE(_mm256_cvtps_epi32(a->S)) WIDE(_mm256_movemask_pd(a->D)) WIDE(_mm256_blendv_ps(a->S, b->S, c->S))
  WIDE(_mm_permutevar_pd(a->d, b->i)) WIDE(_mm256_permutevar_ps(a->S, b->I)) WIDE(_mm256_permutevar8x32_ps(a->S, b->I))
  WIDE(_mm_fmaddsub_ps(CLEAN(a->s), CLEAN(b->s), CLEAN(c->s))) WIDE(_mm256_fmsubadd_pd(a->D, _mm256_set1_pd(3), _mm256_set1_pd(1)))
  WIDE(_mm_cvtps_ph(a->s, 0)) WIDE(_mm256_cvtps_ph(a->S, 3))
}

static void others(void) {
  STRINGS(i) STRINGS(m) STRINGS(a) STRINGS(c) STRINGS(o) STRINGS(s) STRINGS(z)
  TRY(_mm_crc32_u8(a->n, b->n)) TRY(_mm_crc32_u16(a->n, b->n)) TRY(_mm_crc32_u32(a->n, b->n))
#ifdef __x86_64__
  TRY(_mm_crc32_u64(a->word, b->word)) WIDE(_pext_u64(a->word, b->word))
#endif
  TRY(_mm_aesenc_si128(a->i, b->i)) TRY(_mm_aesenclast_si128(a->i, b->i)) TRY(_mm_aesdec_si128(a->i, b->i))
  TRY(_mm_aesdeclast_si128(a->i, b->i)) TRY(_mm_aesimc_si128(a->i)) TRY(_mm_aeskeygenassist_si128(a->i, 27))
  TRY(_mm_clmulepi64_si128(a->i, b->i, 16))
  WIDE(__bextr_u32(a->n, b->n)) WIDE(_bzhi_u32(a->n, b->n)) WIDE(_pdep_u32(a->n, b->n)) WIDE(_pext_u32(a->n, b->n))
  TRY(_addcarry_u32(c->n & 3, a->n, b->n, &out.n) + 2ull * out.n) TRY(_subborrow_u32(c->n & 3, a->n, b->n, &out.n) + 2ull * out.n)
  TRY(__rdtsc() > 1000) TRY(_mm_setcsr(_mm_getcsr() | 0x3f), _mm_getcsr())
  TRY(_mm_sfence(), _mm_lfence(), _mm_mfence(), _mm_pause(), _mm_clflush(a), a->i)
}

static void memory(void) {
  TRY(_mm_lddqu_si128((const __m128i *)(a->bytes + 3))) TRY(_mm_maskmoveu_si128(a->i, b->i, (char *)&out), out.i)
#ifdef __AVX2__
#define NEAR(v) _mm256_and_si256(v, _mm256_set1_epi64x(7))
#define LOW(v) _mm256_castsi256_si128(v)
  TRY(_mm256_lddqu_si256((const __m256i *)(a->bytes + 3))) TRY(_mm_maskload_pd(a->doubles, b->i)) TRY(_mm256_maskload_ps(a->floats, b->I))
  TRY(_mm256_maskload_epi32(a->ints, b->I)) TRY(_mm_maskload_epi64((const long long *)a, b->i))
  TRY(_mm256_maskstore_ps(out.floats, a->I, b->S), out.I) TRY(_mm_maskstore_epi32(out.ints, a->i, b->i), out.I)
  TRY(_mm256_i32gather_epi32(cells, NEAR(a->I), 4)) TRY(_mm_mask_i32gather_ps(a->s, (float *)cells, LOW(NEAR(b->I)), c->s, 8))
  TRY(_mm256_mask_i32gather_pd(a->D, (double *)cells, LOW(NEAR(b->I)), c->D, 2)) TRY(_mm256_i64gather_epi32(cells, NEAR(a->I), 1))
  TRY(_mm_mask_i64gather_epi32(a->i, cells, LOW(NEAR(b->I)), c->i, 4)) TRY(_mm256_i64gather_epi64((long long *)cells, NEAR(a->I), 8))
  TRY(_mm256_mask_i32gather_epi32(NEAR(a->I), cells, NEAR(a->I), NEAR(a->I), 4))
  TRY(({ __m256i sum = _mm256_add_epi32(a->I, b->I); _mm256_zeroall(); _mm256_sub_epi8(sum, c->I); }))
  TRY(({ __m256i sum = _mm256_add_epi32(a->I, b->I); _mm256_zeroupper(); _mm256_sub_epi8(sum, c->I); }))
  // The optimiser turns this loop into masked loads and stores.
  TRY(({ _Pragma("clang loop vectorize_width(8)") for (int at = 0; at < 64; at++) if (a->bytes[at] & 1) cells[at] += at; cells[b->n % 64]; }))
#endif
}

int main(void) {
  fill();
  integers();
  floats();
  others();
  memory();
}
