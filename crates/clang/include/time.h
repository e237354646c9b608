#pragma once
#include <__whyasm_libc.h>
#define CLOCKS_PER_SEC 1000000L
__WHYASM_BEGIN
typedef long time_t, clock_t;
struct timespec { time_t tv_sec; long tv_nsec; };
__WHYASM_PLAIN time_t time(time_t *);
__WHYASM_PLAIN clock_t clock(void);
__WHYASM_PLAIN double difftime(time_t, time_t);
__WHYASM_END
