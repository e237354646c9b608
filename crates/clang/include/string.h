#pragma once
#include <__whyasm_libc.h>
__WHYASM_BEGIN
__WHYASM_PLAIN void *memcpy(void *__restrict, const void *__restrict, size_t), *memmove(void *, const void *, size_t),
    *memset(void *, int, size_t);
__WHYASM_PURE void *memchr(const void *, int, size_t);
__WHYASM_PURE int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *),
    strncmp(const char *, const char *, size_t), strcoll(const char *, const char *);
__WHYASM_PURE size_t strlen(const char *), strnlen(const char *, size_t), strspn(const char *, const char *),
    strcspn(const char *, const char *);
__WHYASM_PURE char *strchr(const char *, int), *strrchr(const char *, int), *strstr(const char *, const char *),
    *strpbrk(const char *, const char *);
__WHYASM_PLAIN char *strcpy(char *__restrict, const char *__restrict), *strcat(char *__restrict, const char *__restrict),
    *strncpy(char *__restrict, const char *__restrict, size_t), *strncat(char *__restrict, const char *__restrict, size_t),
    *strtok(char *__restrict, const char *__restrict), *strdup(const char *), *strndup(const char *, size_t), *strerror(int);
__WHYASM_PLAIN size_t strxfrm(char *__restrict, const char *__restrict, size_t);
__WHYASM_END
