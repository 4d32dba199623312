/* Loads two builds of a library into one process, and times them in turns. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void *symbol(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW), *found = library ? dlsym(library, name) : NULL;
  if (!found) {
    fprintf(stderr, "%s\n", dlerror());
    exit(2);
  }
  return found;
}

static double cpu_nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

/* Prints the least time of one call of `run` for each build. */
static void print_times(const char *name, int builds, int rounds, void (*run)(void *, int build), void *context) {
  /* Reading the clock is a system call, so a batch lasts far longer than that. */
  const double batch_nanoseconds = 40e3;
  run(context, 0);
  double start = cpu_nanoseconds(), least[] = {1e18, 1e18, 1e18};
  for (int call = 0; call < 4; call++)
    run(context, 0);
  int calls = 1 + 4 * batch_nanoseconds / (cpu_nanoseconds() - start + 1);
  for (int turn = 0; turn < builds * rounds; turn++) {
    int build = turn % builds;
    start = cpu_nanoseconds();
    for (int call = 0; call < calls; call++)
      run(context, build);
    double taken = (cpu_nanoseconds() - start) / calls;
    least[build] = taken < least[build] ? taken : least[build];
  }
  printf("%s", name);
  for (int build = 0; build < builds; build++)
    printf(" %.1f", least[build]);
  putchar('\n');
}
