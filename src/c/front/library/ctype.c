/* A class that fits gives glibc's bit for it, and not 1, on which no program may rely. */

int isupper(int letter) { return letter >= 'A' && letter <= 'Z' ? 256 : 0; }

int islower(int letter) { return letter >= 'a' && letter <= 'z' ? 512 : 0; }

int isalpha(int letter) { return (letter | 32) >= 'a' && (letter | 32) <= 'z' ? 1024 : 0; }

int isdigit(int letter) { return letter >= '0' && letter <= '9' ? 2048 : 0; }

int isxdigit(int letter) {
  int small = letter | 32;
  return (letter >= '0' && letter <= '9') || (small >= 'a' && small <= 'f') ? 4096 : 0;
}

int isspace(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r') ? 8192 : 0; }

int isprint(int letter) { return letter >= ' ' && letter <= '~' ? 16384 : 0; }

int isgraph(int letter) { return letter > ' ' && letter <= '~' ? 32768 : 0; }

int isblank(int letter) { return letter == ' ' || letter == '\t'; }

int iscntrl(int letter) { return (letter >= 0 && letter < ' ') || letter == 127 ? 2 : 0; }

int ispunct(int letter) {
  int small = letter | 32;
  if (letter <= ' ' || letter > '~') return 0;
  return (letter >= '0' && letter <= '9') || (small >= 'a' && small <= 'z') ? 0 : 4;
}

int isalnum(int letter) {
  int small = letter | 32;
  return (letter >= '0' && letter <= '9') || (small >= 'a' && small <= 'z') ? 8 : 0;
}

int tolower(int letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }

int toupper(int letter) { return letter >= 'a' && letter <= 'z' ? letter - 32 : letter; }
