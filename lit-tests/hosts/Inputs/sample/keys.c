#include "hashes.h"

DEFINE_HASH(hash_key, 503, 0x45d9f3b1)
DEFINE_HASH(hash_tag, 601, 0x7feb352d)
DEFINE_HASH(hash_id, 701, 0x21f0aaad)
DEFINE_HASH(hash_url, 809, 0x735a2d97)
