// Exits with 0 if the hashes are those that GCC's build computes. It needs no C library.
#include "hashes.h"

static Hash *volatile hashes[] = {hash_name, hash_path, hash_host, hash_user, hash_key, hash_tag, hash_id, hash_url};

int main(void) {
  static const unsigned char text[] = "whittle it down to what matters";
  unsigned total = 0;
  for (unsigned index = 0; index < 8; index++)
    total = total * 31 + hashes[index](text, sizeof text - index);
  return total != 0x40e2bb5e;
}
