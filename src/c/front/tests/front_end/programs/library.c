#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const int PRIME = 1e9 + 7;

int main(void) {
  int counts[12] = {0};
  for (int letter = EOF; letter < 256; letter++) {
    int classes[] = {isupper(letter), islower(letter), isalpha(letter), isdigit(letter),
                     isxdigit(letter), isspace(letter), isprint(letter), isgraph(letter),
                     isblank(letter), iscntrl(letter), ispunct(letter), isalnum(letter)};
    for (int at = 0; at < 12; at++) counts[at] += classes[at] != 0;
  }
  int expected[] = {26, 26, 52, 10, 22, 6, 95, 94, 2, 33, 32, 62};
  assert(memcmp(counts, expected, sizeof counts) == 0);
  assert(toupper('q') == 'Q' && tolower('Q') == 'q' && toupper('{') == '{' && tolower(EOF) == EOF);

  char text[12] = "xxxxxxxxxxx";
  assert(strcat(strcpy(text, "heap"), "ha") == text && strlen(text) == 6 && strnlen(text, 2) == 2);
  assert(strchr(text, 'h') == text && strrchr(text, 'h') == text + 4 && !strchr(text, 'x'));
  assert(strchr(text, 0) == text + 6 && strrchr(text, 0) == text + 6);
  assert(strcmp(text, "heap") > 0 && strcmp("\x80", "a") > 0 && strcmp("", "a") < 0);
  assert(strncmp(text, "heal", 3) == 0 && strncmp(text, "heal", 4) > 0 && !strncmp("a", "a", 9));
  assert(strcmp(strdup(text), text) == 0);
  strncpy(text, "a", 3);
  assert(text[1] == 0 && text[2] == 0 && text[3] == 'p');

  assert(PRIME == 1000000007 && sizeof(SCNd16) == 3);
  return 0;
}
