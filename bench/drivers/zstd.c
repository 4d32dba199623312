// Round-trips mixed data through every strategy, match length, dictionary mode and the streaming interface.
#define ZSTD_STATIC_LINKING_ONLY
#include "check.h"
#include "zstd.h"
#include <string.h>

enum { SIZE = 300000, SMALL_SIZE = 30000, DICTIONARY_SIZE = 8000, CHUNK = 7001 };
static char input[SIZE], packed[ZSTD_COMPRESSBOUND(SIZE)], unpacked[SIZE];
static ZSTD_CCtx *compressor;
static ZSTD_DCtx *decompressor;

static size_t succeed(size_t result) {
  if (ZSTD_isError(result)) {
    fprintf(stderr, "%s\n", ZSTD_getErrorName(result));
    exit(1);
  }
  return result;
}

// Skewed letters, runs, and copies from near and far.
static void fill_input(void) {
  for (size_t at = 0; at < SIZE;) {
    uint32_t kind = at < 100 ? 0 : next_random() % 4, length = 3 + next_random() % 24;
    size_t distance = kind == 0 ? 0 : kind == 1 ? 1 + next_random() % 9 : 1 + next_random() % at;
    for (; length > 0 && at < SIZE; length--, at++)
      input[at] = distance ? input[at - distance] : 'a' + next_random() % 625 / 25 * (length % 3) / 2;
  }
}

static void set(ZSTD_cParameter parameter, int value) { succeed(ZSTD_CCtx_setParameter(compressor, parameter, value)); }

static void reset(void) {
  succeed(ZSTD_CCtx_reset(compressor, ZSTD_reset_session_and_parameters));
  succeed(ZSTD_DCtx_reset(decompressor, ZSTD_reset_session_and_parameters));
  set(ZSTD_c_checksumFlag, 1);
  memset(unpacked, 0, SIZE);
}

static size_t round_trip(const char *data, size_t size) {
  size_t packed_size = succeed(ZSTD_compress2(compressor, packed, sizeof packed, data, size));
  CHECK(packed_size < size * 3 / 4);
  CHECK(succeed(ZSTD_decompressDCtx(decompressor, unpacked, SIZE, packed, packed_size)) == size);
  CHECK(memcmp(data, unpacked, size) == 0);
  return packed_size;
}

// zstd has a specialized match finder for each of these combinations.
enum Dictionary { NONE, PREFIX, ATTACHED, DEDICATED, DICTIONARY_MODES };
static void check_match_finder(int strategy, int match_length, int use_rows, enum Dictionary dictionary) {
  reset();
  set(ZSTD_c_strategy, strategy);
  set(ZSTD_c_minMatch, match_length);
  set(ZSTD_c_searchLog, 4 + (match_length + dictionary) % 3);
  set(ZSTD_c_useRowMatchFinder, use_rows ? ZSTD_ps_enable : ZSTD_ps_disable);
  set(ZSTD_c_forceAttachDict, ZSTD_dictForceAttach);
  set(ZSTD_c_enableDedicatedDictSearch, dictionary == DEDICATED);
  if (dictionary == PREFIX)
    succeed(ZSTD_CCtx_refPrefix(compressor, input, DICTIONARY_SIZE));
  else if (dictionary != NONE)
    succeed(ZSTD_CCtx_loadDictionary(compressor, input, DICTIONARY_SIZE));
  if (dictionary != NONE)
    succeed(ZSTD_DCtx_loadDictionary(decompressor, input, DICTIONARY_SIZE));
  round_trip(input + DICTIONARY_SIZE + 100, SMALL_SIZE);
}

static void check_streaming(void) {
  reset();
  set(ZSTD_c_enableLongDistanceMatching, ZSTD_ps_enable);
  set(ZSTD_c_windowLog, 16);
  set(ZSTD_c_targetCBlockSize, 2000);
  ZSTD_outBuffer written = {packed, sizeof packed, 0}, restored = {unpacked, SIZE, 0};
  for (ZSTD_inBuffer in = {input, 0, 0}; in.pos < SIZE;) {
    in.size = in.pos + CHUNK < SIZE ? in.pos + CHUNK : SIZE;
    succeed(ZSTD_compressStream2(compressor, &written, &in, ZSTD_e_continue));
  }
  CHECK(ZSTD_endStream(compressor, &written) == 0);
  for (ZSTD_inBuffer in = {packed, 0, 0}; in.pos < written.pos;) {
    in.size = in.pos + CHUNK < written.pos ? in.pos + CHUNK : written.pos;
    succeed(ZSTD_decompressStream(decompressor, &restored, &in));
  }
  CHECK(restored.pos == SIZE && memcmp(input, unpacked, SIZE) == 0);
  packed[written.pos / 2] ^= 0x10;
  CHECK(ZSTD_isError(ZSTD_decompress(unpacked, SIZE, packed, written.pos)));
}

int main(void) {
  compressor = ZSTD_createCCtx();
  decompressor = ZSTD_createDCtx();
  fill_input();
  size_t fastest_size = 0;
  for (int level = 1; level <= 19; level += 3) {
    reset();
    set(ZSTD_c_compressionLevel, level);
    size_t size = round_trip(input, SIZE);
    if (level == 1)
      fastest_size = size;
    CHECK(size <= fastest_size);
  }
  for (int strategy = ZSTD_fast; strategy <= ZSTD_btultra2; strategy++)
    for (int match_length = 3; match_length <= 7; match_length++)
      for (int use_rows = 0; use_rows <= (strategy >= ZSTD_greedy && strategy <= ZSTD_lazy2); use_rows++)
        for (int dictionary = NONE; dictionary < DICTIONARY_MODES; dictionary++)
          check_match_finder(strategy, match_length, use_rows, dictionary);
  check_streaming();
  ZSTD_freeCCtx(compressor);
  ZSTD_freeDCtx(decompressor);
  puts("ok");
}
