#pragma once
#include <__whyasm_libc.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
__WHYASM_BEGIN
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
__WHYASM_PLAIN void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t),
    free(void *), srand(unsigned);
__WHYASM_PLAIN int posix_memalign(void **, size_t, size_t), rand(void), atexit(void (*)(void)), abs(int), atoi(const char *);
__WHYASM_PLAIN long labs(long), atol(const char *), strtol(const char *__restrict, char **__restrict, int);
__WHYASM_PLAIN long long llabs(long long), atoll(const char *), strtoll(const char *__restrict, char **__restrict, int);
__WHYASM_PLAIN unsigned long strtoul(const char *__restrict, char **__restrict, int);
__WHYASM_PLAIN unsigned long long strtoull(const char *__restrict, char **__restrict, int);
__WHYASM_PLAIN double atof(const char *), strtod(const char *__restrict, char **__restrict);
__WHYASM_PLAIN float strtof(const char *__restrict, char **__restrict);
__WHYASM_PLAIN div_t div(int, int);
__WHYASM_PLAIN ldiv_t ldiv(long, long);
__WHYASM_PLAIN lldiv_t lldiv(long long, long long);
__WHYASM_PLAIN char *getenv(const char *);
__WHYASM_ENDS void abort(void), exit(int), _Exit(int);
int system(const char *);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
__WHYASM_END
