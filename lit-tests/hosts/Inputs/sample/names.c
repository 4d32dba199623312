#include "hashes.h"

DEFINE_HASH(hash_name, 101, 0x01000193)
DEFINE_HASH(hash_path, 211, 0x1b873593)
DEFINE_HASH(hash_host, 307, 0x27d4eb2f)
DEFINE_HASH(hash_user, 401, 0x165667b1)
