#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct point { int x, y; };
struct shape { char tag; struct point corners[2]; union { short small; unsigned char bytes[4]; }; };
struct flags { unsigned low : 3; int middle : 5; unsigned : 0; unsigned high : 12; };
struct __attribute__((packed)) tight { char first; int second; };
struct node { int value; struct node *next; };

struct shape fixed = {'s', 1, 2, {.y = 4}, .bytes = {[1] = 1}};
int grid[][3] = {{1}, 4, 5, 6, [3] = {[1 ... 2] = 9}};
const char *words[] = {"ab" "c", "\1d"};
int *middle = &grid[1][1];

struct point moved(struct point point, int by) {
  point.x += by;
  return point;
}

int trace(int n, int matrix[n][n]) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += matrix[i][i];
  return sum;
}

int main(void) {
  assert(sizeof(struct shape) == 24 && offsetof(struct shape, corners[1].y) == 16);
  assert(sizeof(struct flags) == 8 && sizeof(struct tight) == 5);
  assert(fixed.corners[0].y == 2 && fixed.corners[1].x == 0 && fixed.small == 256);
  assert(sizeof grid == 48 && grid[0][1] == 0 && *middle == 5 && grid[3][2] == 9 && 1[grid][2] == 6);
  assert(words[0][2] == 'c' && words[0][3] == 0 && words[1][0] == 1 && sizeof "abc" == 4);
  assert(&grid[3][0] - middle == 5 && middle[-1] == 4 && middle < middle + 1);
  struct point start = {1, 2}, end = moved(start, 10);
  assert(start.x == 1 && end.x == 11 && moved((struct point){.y = 3}, 1).y == 3);
  start = end.x ? end : start;
  assert(start.x == 11);
  struct flags flags = {.high = 4095};
  assert((flags.low = 9) == 1);
  flags.middle = 15;
  flags.middle++;
  assert(flags.low == 1 && flags.middle == -16 && flags.high == 4095 && flags.low - 2 < 0);
  struct node *list = NULL;
  for (int i = 1; i <= 3; i++) {
    struct node *head = malloc(sizeof *head);
    *head = (struct node){i, list};
    list = head;
  }
  assert(list->value == 3 && list->next->next->value == 1 && !list->next->next->next);
  int *zeros = calloc(4, sizeof(int)), *cursor = zeros;
  *cursor++ = 5;
  *++cursor += 2;
  assert(zeros[0] == 5 && zeros[1] == 0 && zeros[2] == 2);
  char text[6] = "hi";
  memset(text + 3, 'x', 2);
  memcpy(zeros, text, 4);
  assert(zeros[0] == 0x78006968 && text[5] == 0);
  free(zeros);
  int side = 2, square[side][side];
  side = 9;
  square[0][0] = 3, square[1][1] = 4;
  assert(sizeof square == 16 && trace(2, square) == 7);
  return 0;
}
