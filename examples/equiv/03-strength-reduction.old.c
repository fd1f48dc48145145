// A loop without its multiplication
// The loops do different things in each round. An inferred invariant relates them.
// Signed numbers wrap around here.
// expect: verified
// options: --overflow wrap

int total_cost(int items, int fee) {
  int total = 0;
  for (int i = 0; i < items; i++) {
    total += 3 * i + fee;
  }
  return total;
}
