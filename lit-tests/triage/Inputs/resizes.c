#include <stdio.h>
#include <stdlib.h>

int *append(int *values, size_t count) {
  values = realloc(values, (count + 1) * sizeof *values);
  values = realloc(values, (count + 2) * sizeof *values);
  printf("%d\n", values[0] - values[1]);
  return values;
}

int main(void) {
  int *values = malloc(2 * sizeof *values);
  values[0] = 7;
  values[1] = 3;
  free(append(values, 2));
}
