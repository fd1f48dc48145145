// No day is colder than the coldest.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int main(void) {
  int day[36500];
  int coldest = day[0];
  for (int i = 1; i < 36500; i++)
    if (day[i] < coldest)
      coldest = day[i];
  int some = __VERIFIER_nondet_int();
  if (some >= 0 && some < 36500)
    assert(coldest <= day[some]);
}
