// The product of an array, four
// numbers at a time.
long product(const long *at, int rounds) {
  long so_far = 1;
  do {
    so_far *= at[0];
    so_far *= at[1];
    so_far *= at[2];
    so_far *= at[3];
    at += 4;
  } while (--rounds > 0);
  return so_far;
}
