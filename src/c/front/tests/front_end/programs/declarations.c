# 1 "declarations.c"
#include <assert.h>

typedef int number, pair[2], (*operation)(int);
typedef struct tree tree;
struct tree { tree *left; number number; };
enum colour { RED, GREEN = 5, BLUE, };
enum sign { NEGATIVE = -1 };
typedef int byte __attribute__((__mode__(__QI__)));
extern int count;
int count;
int count = 3;
extern int print_to(void *__restrict, const char *, ...) __asm__("fprintf") __attribute__((__format__(__printf__, 2, 3)));
_Static_assert(BLUE == 6, "enumerators count on");

__extension__ static __inline int hides(int number) { return number * 2; }

int old_style(first, second)
char second;
{
  return first + second;
}

int main(void) {
  number n = 2;
  {
    int number = 3, pair = 4;
    n = number * pair;
    struct tree { char only; };
    assert(sizeof(struct tree) == 1);
  }
  pair both = {n, (number)7};
  operation twice = hides;
  tree leaf = {0, twice(both[1])};
  assert(both[0] == 12 && leaf.number == 14 && sizeof(pair) == 8 && sizeof(byte) == 1);
  __typeof__(both[0]) same = count;
  long unsigned int const shuffled = same;
  assert(shuffled == 3 && old_style(1, 258) == 3);
  assert((enum colour)-1 > 0 && (enum sign)-1 < 0 && RED - 1 < 0);
  int count = 9;
  {
    extern int count;
    assert(count == 3);
  }
  goto number;
number:
  return count - 9;
}
