// A refactoring
// The new version moves a test into a helper. Only the pair that changed needs Z3.
// expect: verified

static int smaller(int a, int b) {
  return a < b ? a : b;
}

static int clamp(int value, int most) {
  if (value < 0) return 0;
  return smaller(value, most);
}

int brightness(int red, int green) {
  return clamp(red, 255) + 2 * clamp(green, 255);
}
