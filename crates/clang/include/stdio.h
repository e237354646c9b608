#pragma once
#include <__whyasm_libc.h>
#define EOF (-1)
#define BUFSIZ 1024
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
__WHYASM_BEGIN
typedef struct __file FILE;
extern FILE *stdin, *stdout, *stderr;
int printf(const char *__restrict, ...), vprintf(const char *__restrict, __builtin_va_list),
    fprintf(FILE *__restrict, const char *__restrict, ...), vfprintf(FILE *__restrict, const char *__restrict, __builtin_va_list),
    sprintf(char *__restrict, const char *__restrict, ...), vsprintf(char *__restrict, const char *__restrict, __builtin_va_list),
    snprintf(char *__restrict, size_t, const char *__restrict, ...),
    vsnprintf(char *__restrict, size_t, const char *__restrict, __builtin_va_list);
int scanf(const char *__restrict, ...), fscanf(FILE *__restrict, const char *__restrict, ...),
    sscanf(const char *__restrict, const char *__restrict, ...);
int putchar(int), putc(int, FILE *), fputc(int, FILE *), puts(const char *), fputs(const char *__restrict, FILE *__restrict);
int getchar(void), getc(FILE *), fgetc(FILE *), ungetc(int, FILE *);
char *fgets(char *__restrict, int, FILE *__restrict);
size_t fread(void *__restrict, size_t, size_t, FILE *__restrict), fwrite(const void *__restrict, size_t, size_t, FILE *__restrict);
FILE *fopen(const char *__restrict, const char *__restrict), *tmpfile(void);
int fclose(FILE *), fflush(FILE *), feof(FILE *), ferror(FILE *), fseek(FILE *, long, int);
int remove(const char *), rename(const char *, const char *);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
__WHYASM_END
