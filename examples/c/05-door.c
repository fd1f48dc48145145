// A door with a flaw
// Three commands in the right order leave the door open while it moves.
// Each refinement tracks one more variable, until the path is real.
// Only assertions are checked, and integers wrap around.
// expect: failed
// options: --domain value --property unreach-call --overflow wrap
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main() {
  int open = 0, moving = 0, service = 0;
  while (1) {
    int command = __VERIFIER_nondet_int();
    if (command == 1 && !open) {
      moving = 1;
    } else if (command == 2) {
      service = 1;
    } else if (command == 3 && (service || !moving)) {
      open = 1;
    }
    assert(!(open && moving)); // error: error.reachable
  }
}
