// Two lights are never green together.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

enum colour { RED, GREEN, YELLOW };

int main(void) {
  enum colour north = GREEN, east = RED;
  while (1) {
    if (!__VERIFIER_nondet_int())
      continue;
    if (north == GREEN) north = YELLOW;
    else if (north == YELLOW) { north = RED; east = GREEN; }
    else if (east == GREEN) east = YELLOW;
    else { east = RED; north = GREEN; }
    assert(north == RED || east == RED);
  }
}
