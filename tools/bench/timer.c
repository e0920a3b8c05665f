// timer ELEMENT BYTES LIBRARY...
//
// Calls `kernel(input, output)` of each library on the same BYTES of input,
// checks that all write the same output, and prints the least time of each in
// nanoseconds. The libraries take turns, so that drift hits all alike.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void (*Kernel)(void *, void *);
constexpr int maxKernels = 64;
constexpr int rounds = 151;
constexpr int page = 4096;

static double timeOf(Kernel kernel, void *input, void *output, long calls) {
  struct timespec start;
  struct timespec end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long i = 0; i < calls; ++i)
    kernel(input, output);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return ((double)(end.tv_sec - start.tv_sec) * 1e9 +
          (double)(end.tv_nsec - start.tv_nsec)) /
         (double)calls;
}

/// Floats are near 1, so that neither sums nor products leave the normal range.
static void fill(char *input, size_t size, const char *element) {
  unsigned long long state = 1;
  for (size_t i = 0; i < size; ++i) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    double number = 0.75 + (double)(state >> 40) / (1 << 25);
    if (strcmp(element, "f32") == 0 && i % sizeof(float) == 0)
      *(float *)(input + i) = (float)number;
    else if (strcmp(element, "f64") == 0 && i % sizeof(double) == 0)
      *(double *)(input + i) = number;
    else if (element[0] == 'i')
      input[i] = (char)(state >> 56 | 1);
  }
}

int main(int argc, char **argv) {
  int count = argc - 3;
  if (count < 1 || count > maxKernels)
    return 2;
  size_t size = (strtoul(argv[2], nullptr, 10) + page - 1) / page * page;
  char *input = aligned_alloc(page, 3 * size + page);
  // Offset from the input, so that the two do not compete for cache sets.
  char *output = input + size + page / 2;
  char *expected = output + size;
  fill(input, size, argv[1]);

  Kernel kernels[maxKernels];
  long calls[maxKernels];
  double best[maxKernels];
  for (int i = 0; i < count; ++i) {
    void *library = dlopen(argv[3 + i], RTLD_NOW);
    kernels[i] = library ? (Kernel)dlsym(library, "kernel") : nullptr;
    memset(output, 0, size);
    if (kernels[i])
      kernels[i](input, output);
    if (i == 0)
      memcpy(expected, output, size);
    if (!kernels[i] || memcmp(expected, output, size) != 0) {
      (void)fprintf(stderr, "%s is missing or gives another result\n",
                    argv[3 + i]);
      return 1;
    }
    // Enough calls for a tenth of a millisecond, once the caches are warm.
    calls[i] = 1;
    while ((best[i] = timeOf(kernels[i], input, output, calls[i])) *
               (double)calls[i] <
           1e5)
      calls[i] *= 2;
  }
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < count; ++i) {
      double time = timeOf(kernels[i], input, output, calls[i]);
      best[i] = time < best[i] ? time : best[i];
    }
  }
  for (int i = 0; i < count; ++i)
    printf("%f\n", best[i]);
  free(input);
  return 0;
}
