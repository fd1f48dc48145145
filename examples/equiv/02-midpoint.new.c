// Two midpoints
// The formulas agree on paper, but not when division rounds or a sum wraps.
// expect: failed

int midpoint(int low, int high) {
  if (low < 0 || high < low) return -1;
  return low + (high - low) / 2;
}
