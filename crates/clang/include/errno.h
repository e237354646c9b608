#pragma once
#include <__whyasm_libc.h>
__WHYASM_BEGIN
/* Linux's name and numbers. */
int *__errno_location(void) __attribute__((__nothrow__, __const__));
__WHYASM_END
#define errno (*__errno_location())
#define EPERM 1
#define ENOENT 2
#define EINTR 4
#define EIO 5
#define EAGAIN 11
#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#define EILSEQ 84
