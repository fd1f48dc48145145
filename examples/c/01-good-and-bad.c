// Good and bad interpolants
// One spurious path has two explanations. The flag settles the proof at
// once; the counter unrolls the loop. Open the Race tab to watch both.
// Only assertions are checked, and integers wrap around.
// expect: verified
// options: --domain value --property unreach-call --overflow wrap
#include <assert.h>

int main() {
  int alarm = 0;
  int sent = 0;
  while (sent < 100000) {
    sent++;
  }
  if (alarm != 0) {
    assert(sent == 100000);
  }
}
