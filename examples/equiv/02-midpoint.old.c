// Two midpoints
// The formulas agree on paper, but the new sum can overflow where the old one is defined.
// expect: failed

int midpoint(int low, int high) {
  if (low < 0 || high < low) return -1;
  return low + (high - low) / 2;
}
