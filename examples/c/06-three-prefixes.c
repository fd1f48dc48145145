// Three ways to refute one path
// A counter, a sum and a flag each contradict the first error path. The
// Strategies tab shows which of them each way of selecting picks.
// Only assertions are checked, and integers wrap around.
// expect: verified
// options: --domain value --property unreach-call --overflow wrap
#include <assert.h>

int main() {
  int round = 0;
  int price = 0;
  int debug = 0;
  while (round < 40) {
    price = price * 2 % 7;
    round++;
  }
  if (debug) {
    assert(price < 5);
  }
}
