// Edit this: the IR and the assembly
// follow. Point at a line to see what
// it becomes.
int dot(int *a, int *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}
