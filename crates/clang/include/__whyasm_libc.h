/* What whyasm's headers for the C library share. They only declare, and assume nothing of the library behind them. */
#pragma once
#include <stddef.h>
#ifdef __cplusplus
#define __WHYASM_BEGIN extern "C" {
#define __WHYASM_END }
#else
#define __WHYASM_BEGIN
#define __WHYASM_END
#endif
#define __WHYASM_PLAIN __attribute__((__nothrow__))
#define __WHYASM_PURE __attribute__((__nothrow__, __pure__))
#define __WHYASM_ENDS __attribute__((__nothrow__, __noreturn__))
