// A narrow counter needs casts that cost more here than it saves.
// RUN: %clang --target=avr -mmcu=atmega2560 -Oz -w -c %s -o %t.o && clang --target=avr -mmcu=atmega2560 -Oz -w -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o
typedef struct { int key, id; } Item;
void swap_runs(Item *a, long from, long to, long n) {
  for (long i = 0; i < n; i++) { Item t = a[from + i]; a[from + i] = a[to + i]; a[to + i] = t; }
}
