// Runs frames of many sizes on a stack that ends in one guard page, with memory below that no frame may reach.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, BELOW = 256 * PAGE, STACK = 24 * PAGE };
static char *area, handler_stack[1 << 16];
static sigjmp_buf way_out;
static volatile int wanted;

#define FRAME(name, declaration) \
  __attribute__((noinline)) static void name(void) { volatile char declaration; bytes[0] = 1; name(); bytes[1] = 2; }
#pragma clang diagnostic ignored "-Winfinite-recursion"
FRAME(nearly_a_page, bytes[4070])
FRAME(some_pages, bytes[3 * PAGE + 100])
FRAME(many_pages, bytes[40 * PAGE])
FRAME(aligned, bytes[2 * PAGE] __attribute__((aligned(64))))
FRAME(growing, bytes[wanted])

static void on_fault(int signal, siginfo_t *info, void *context) {
  char *place = info->si_addr;
  siglongjmp(way_out, place >= area + BELOW && place < area + BELOW + PAGE ? 1 : 2);
}

static void overflow(const char *name, void (*function)(void)) {
  static ucontext_t context;
  static int caught, shift, tries;
  for (caught = tries = shift = 0; shift < 3 * PAGE; shift += 496, tries++) {
    memset(area, 0, BELOW);
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = area + BELOW + PAGE, .ss_size = STACK - shift};
    makecontext(&context, function, 0);
    int outcome = sigsetjmp(way_out, 1);
    if (!outcome) setcontext(&context);
    caught += outcome == 1 && !memchr(area, 1, BELOW);
  }
  printf("%s: %d of %d overflows stop at the guard\n", name, caught, tries);
}

int main(void) {
  area = mmap(0, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(area + BELOW, PAGE, PROT_NONE);
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  overflow("nearly a page", nearly_a_page);
  overflow("some pages", some_pages);
  overflow("many pages", many_pages);
  overflow("aligned", aligned);
  for (wanted = 3000; wanted < 200000; wanted *= 3) overflow("growing", growing);
}
