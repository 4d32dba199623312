/* Wide counters and 64-bit arithmetic on small values, for targets with narrow registers. */
typedef unsigned char u8;
typedef __UINT32_TYPE__ u32;
typedef long long s64;
typedef unsigned long long u64;

void counter(volatile u8 *port) {
  for (u64 i = 0; i < 200; i++)
    *port = i;
}

u32 gcd(u32 a, u32 b) {
  u64 x = a, y = b;
  while (y) {
    u64 rest = x % y;
    x = y;
    y = rest;
  }
  return x;
}

u64 count(const u8 *text, u8 length) {
  u64 spaces = 0;
  for (u8 i = 0; i < length; i++)
    spaces += text[i] == ' ';
  return spaces;
}

short mix(short a, short b, u8 gain) {
  s64 sum = ((s64)a * gain + (s64)b * 77) >> 7;
  return sum < -32768 ? -32768 : sum > 32767 ? 32767 : sum;
}
