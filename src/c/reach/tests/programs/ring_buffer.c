// A queue in a ring of eight cells, under any sequence of commands.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int cells[8];

int main(void) {
  int head = 0, count = 0;
  while (__VERIFIER_nondet_int()) {
    if (__VERIFIER_nondet_int()) {
      if (count < 8) {
        cells[(head + count) % 8] = __VERIFIER_nondet_int();
        count++;
      }
    } else if (count > 0) {
      head = (head + 1) % 8;
      count--;
    }
    assert(count >= 0 && count <= 8);
  }
}
