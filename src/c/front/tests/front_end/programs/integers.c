#include <assert.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

int main(void) {
  unsigned char byte = 200;
  signed char tiny = -100;
  assert(byte + byte == 400 && (unsigned char)(byte + byte) == 144);
  assert(~byte == -201 && -byte == -200);
  tiny -= 100;
  assert(tiny == 56);
  byte >>= 3;
  assert(byte == 25);
  assert((-1 < 1u) == 0 && (-1 < 1) == 1 && -1LL < 1u);
  assert((-1L < 1u) == (sizeof(long) == 8));
  assert(sizeof 2147483647 == 4 && sizeof 2147483648 == 8 && sizeof 0x80000000 == 4);
  assert(010 == 8 && 0x1F == 31 && 0b101 == 5 && sizeof 1ULL == 8);
  assert('a' == 97 && '\n' == 10 && '\377' == -1 && '\x41' == 'A' && sizeof 'a' == 4);
  int seven = 7, minus = -2;
  assert(seven / minus == -3 && seven % minus == 1 && -seven % 2 == -1);
  assert(-seven >> 1 == -4 && (unsigned)-seven >> 28 == 15 && 1LL << (seven + 33) == 1099511627776);
  int most = INT_MAX;
  most++;
  assert(most == INT_MIN && UINT_MAX + 1 == 0 && (int16_t)70000 == 4464);
  bool flag = 256;
  assert(flag == 1 && sizeof flag == 1);
  flag--;
  flag--;
  assert(flag);
  assert((seven > 0 ? -1 : 1u) > 0 && (seven ?: 1) == 7 && !!seven + !seven == 1);
  assert(1 + 2 * 3 - 4 / 2 == 5 && (1 | 2 ^ 3 & 4) == 3 && 10 - 3 - 2 == 5);
  int a, b;
  a = b = byte = 258;
  assert(a == 2 && b++ == 2 && ++b == 4 && (a++, a + b) == 7);
  assert(abs(minus) == 2 && __builtin_expect(seven, 0) == 7 && (int)2.9 == 2 && (int)0x1.8p1 == 3);
  return 0;
}
