// The largest element
// The proof needs a fact about all elements so far, and that every index
// is in bounds. The Result tab shows the invariants that Houdini kept.
// expect: verified
#include <assert.h>
int __VERIFIER_nondet_int(void);

int height[5000];

int main() {
  for (int i = 0; i < 5000; i++) {
    height[i] = __VERIFIER_nondet_int();
  }
  int tallest = height[0];
  for (int i = 1; i < 5000; i++) {
    if (height[i] > tallest) {
      tallest = height[i];
    }
  }
  for (int i = 0; i < 5000; i++) {
    assert(height[i] <= tallest);
  }
}
