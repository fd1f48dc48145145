#include <assert.h>

#define LIMIT 4
#define SQUARE(x) ((x) * (x))
#define JOIN(a, b) a##b
#define EXPANDED_JOIN(a, b) JOIN(a, b)
#define TEXT(x) #x
#define FIRST(head, ...) head
#define CALL(f, ...) f(0, ##__VA_ARGS__)
#define APPLY(f) f(3)
#define SWAP(a, b) \
  do {             \
    int t = a;     \
    a = b, b = t;  \
  } while (0)

#if LIMIT > 8 || defined(MISSING) || MISSING
#error not taken
#elif defined LIMIT && -1 > 0u
#define CHOSEN 2
#if 0
It's text that is never read, with a stray @.
#else
#define INNER 1
#endif
#else
#define CHOSEN 3
#endif

int one(int a) { return a + 1; }
int two(int a, int b) { return a + b; }
int value4 = 44, valueLIMIT = 55, itself = 1;
#define itself (itself + 1)

int main(void) {
  assert(SQUARE(LIMIT + 1) == 25 && SQUARE(SQUARE(2)) == 16 && APPLY(SQUARE) == 9);
  assert(JOIN(value, LIMIT) == 55 && EXPANDED_JOIN(value, LIMIT) == 44 && JOIN(, 7) == 7);
  assert(sizeof TEXT(a  + "b") == 8 && FIRST((1, 2), 3, 4) == 2);
  assert(CALL(one) == 1 && CALL(two, 5) == 5 && FIRST(itself, 0) == 2);
  int SQUARE = 1, other = 2;
  SWAP(SQUARE, other);
  assert(SQUARE == 2 && CHOSEN == 2 && INNER && __LINE__ - __LINE__ == 0);
#undef LIMIT
#ifdef LIMIT
  assert(0);
#endif
#define NDEBUG
#include <assert.h>
  assert(0);
  return 0;
}
