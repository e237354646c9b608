#pragma once
#include <__whyasm_libc.h>
__WHYASM_BEGIN
__WHYASM_PURE int isalnum(int), isalpha(int), isblank(int), iscntrl(int), isdigit(int), isgraph(int), islower(int),
    isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int), tolower(int), toupper(int);
__WHYASM_END
