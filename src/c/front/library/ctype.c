/* As in glibc, a class that fits gives its bit and not 1, and the tables reach from -128 to 255. */

inline int __letter(const int letter) {
  __require_argument(letter >= -128 && letter <= 255);
  return letter;
}

inline int isupper(const int letter) { return __letter(letter) >= 'A' && letter <= 'Z' ? 256 : 0; }

inline int islower(const int letter) { return __letter(letter) >= 'a' && letter <= 'z' ? 512 : 0; }

inline int isalpha(const int letter) { return isupper(letter) || islower(letter) ? 1024 : 0; }

inline int isdigit(const int letter) { return __letter(letter) >= '0' && letter <= '9' ? 2048 : 0; }

inline int isxdigit(const int letter) {
  return isdigit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'f') ? 4096 : 0;
}

inline _Bool __is_space(const int letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

inline int isspace(const int letter) { return __is_space(__letter(letter)) ? 8192 : 0; }

inline int isprint(const int letter) { return __letter(letter) >= ' ' && letter <= '~' ? 16384 : 0; }

inline int isgraph(const int letter) { return __letter(letter) > ' ' && letter <= '~' ? 32768 : 0; }

inline int isblank(const int letter) { return __letter(letter) == ' ' || letter == '\t'; }

inline int iscntrl(const int letter) {
  return (__letter(letter) >= 0 && letter < ' ') || letter == 127 ? 2 : 0;
}

inline int isalnum(const int letter) { return isalpha(letter) || isdigit(letter) ? 8 : 0; }

inline int ispunct(const int letter) { return isgraph(letter) && !isalnum(letter) ? 4 : 0; }

inline int isascii(const int letter) { return (letter & ~127) == 0; }

inline int toascii(const int letter) { return letter & 127; }

/* An entry of the table that glibc's macros read through __ctype_b_loc. */
inline unsigned short __classes(const int letter) {
  return isupper(letter) | islower(letter) | isalpha(letter) | isdigit(letter) | isxdigit(letter) |
         isspace(letter) | isprint(letter) | isgraph(letter) | isblank(letter) | iscntrl(letter) |
         ispunct(letter) | isalnum(letter);
}

/* A negative char other than EOF comes back as its unsigned value. */
inline int __unsigned_letter(const int letter) {
  return letter >= -128 && letter < EOF ? letter & 255 : letter;
}

inline int tolower(const int letter) {
  return letter >= 'A' && letter <= 'Z' ? letter | 32 : __unsigned_letter(letter);
}

inline int toupper(const int letter) {
  return letter >= 'a' && letter <= 'z' ? letter & ~32 : __unsigned_letter(letter);
}
