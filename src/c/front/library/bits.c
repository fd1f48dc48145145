/* GCC's built-in functions on the bits of a number, and the classes of floats. */

inline int popcountll(unsigned long long bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
  bits += bits >> 8;
  bits += bits >> 16;
  return (bits + (bits >> 32)) & 127;
}

inline int ctzll(const unsigned long long bits) {
  __require_argument(bits != 0);
  return __builtin_popcountll(~bits & (bits - 1));
}

inline int clzll(unsigned long long bits) {
  __require_argument(bits != 0);
  bits |= bits >> 1, bits |= bits >> 2, bits |= bits >> 4;
  bits |= bits >> 8, bits |= bits >> 16, bits |= bits >> 32;
  return __builtin_popcountll(~bits);
}

inline int popcount(const unsigned bits) { return __builtin_popcountll(bits); }

inline int popcountl(const unsigned long bits) { return __builtin_popcountll(bits); }

inline int ctz(const unsigned bits) { return __builtin_ctzll(bits); }

inline int ctzl(const unsigned long bits) { return __builtin_ctzll(bits); }

inline int clz(const unsigned bits) { return __builtin_clzll(bits) - 32; }

inline int clzl(const unsigned long bits) { return __builtin_clzll(bits) - (64 - 8 * sizeof bits); }

inline int ffs(const int bits) { return bits ? __builtin_ctz(bits) + 1 : 0; }

inline unsigned short bswap16(const unsigned short bits) { return bits << 8 | bits >> 8; }

inline unsigned bswap32(const unsigned bits) {
  return bits << 24 | (bits & 0xff00) << 8 | (bits >> 8 & 0xff00) | bits >> 24;
}

inline unsigned long long bswap64(const unsigned long long bits) {
  return (unsigned long long)__builtin_bswap32(bits) << 32 | __builtin_bswap32(bits >> 32);
}

inline int isnan(const double number) { return number != number; }

inline int isinf_sign(const double number) { return (number == 1e999) - (number == -1e999); }

inline int isinf(const double number) { return __builtin_isinf_sign(number); }

inline int isfinite(const double number) { return number > -1e999 && number < 1e999; }

inline int signbit(const double number) { return copysign(1, number) < 0; }
