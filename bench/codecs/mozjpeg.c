/* Usage: mozjpeg PLAIN.so NARROWED.so ROUNDS
   Checks that two builds give the same file and the same pixels, and prints the least time of each in nanoseconds. */
#include "../builds.h"
#include <string.h>

enum { WIDTH = 640, HEIGHT = 480, BYTES = 3 * WIDTH * HEIGHT };
static unsigned char picture[BYTES], files[2][BYTES], decoded[2][BYTES];
static unsigned long lengths[2];
static unsigned long (*encoders[2])(unsigned char *, int, int, int, unsigned char *, unsigned long);
static void (*decoders[2])(const unsigned char *, unsigned long, unsigned char *);

static void encode(void *is_quick, int build) {
  lengths[build] = encoders[build](picture, WIDTH, HEIGHT, *(int *)is_quick, files[build], BYTES);
}

static void decode(void *unused, int build) { decoders[build](files[build], lengths[build], decoded[build]); }

int main(int count, char **arguments) {
  if (count < 4) {
    fputs("usage: mozjpeg PLAIN.so NARROWED.so ROUNDS\n", stderr);
    return 2;
  }
  for (int build = 0; build < 2; build++)
    encoders[build] = symbol(arguments[1 + build], "encode"), decoders[build] = symbol(arguments[1 + build], "decode");
  /* Slopes with hard edges, and some grain. */
  for (int at = 0; at < BYTES; at++) {
    int x = at / 3 % WIDTH, y = at / 3 / WIDTH, channel = at % 3;
    picture[at] = (x * (channel + 1) + y * y / (90 + 40 * channel)) % 240 + rand() % 16;
  }
  for (int is_quick = 0; is_quick < 2; is_quick++) {
    print_times(is_quick ? "encode-baseline" : "encode", 2, atoi(arguments[3]), encode, &is_quick);
    print_times(is_quick ? "decode-baseline" : "decode", 2, atoi(arguments[3]), decode, NULL);
    if (lengths[0] != lengths[1] || memcmp(files[0], files[1], lengths[0]) || memcmp(decoded[0], decoded[1], BYTES)) {
      fputs("the two builds give other results\n", stderr);
      return 1;
    }
  }
}
