// A family of functions that differ only in constants, as macros and templates make them.
typedef unsigned Hash(const unsigned char *bytes, unsigned size);

#define ROTATE(value, bits) ((value) << (bits) | (value) >> (32 - (bits)))
#define DEFINE_HASH(name, seed, multiplier)                                                                            \
  unsigned name(const unsigned char *bytes, unsigned size) {                                                           \
    unsigned a = seed, b = size, c = ~size, d = 0;                                                                     \
    for (unsigned at = 0; at + 3 < size; at += 4) {                                                                    \
      a = ROTATE(a + bytes[at], 5) * multiplier ^ d;                                                                   \
      b = ROTATE(b ^ bytes[at + 1], 11) + a * 9;                                                                       \
      c = ROTATE(c - bytes[at + 2], 17) ^ (b >> 3);                                                                    \
      d = ROTATE(d + bytes[at + 3], 23) + (c | a >> 7);                                                                \
      a += (b & c) ^ (~b & d);                                                                                         \
      c -= (a | d) ^ (b >> 13);                                                                                        \
    }                                                                                                                  \
    a ^= b >> 15, b += a * 0x2c1b3c6d, c ^= b >> 12, d += c * 0x297a2d39;                                              \
    return (a ^ d >> 15) + (b ^ c << 4);                                                                               \
  }

Hash hash_name, hash_path, hash_host, hash_user, hash_key, hash_tag, hash_id, hash_url;
