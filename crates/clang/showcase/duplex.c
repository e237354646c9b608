// Up to four instructions run as one
// packet, and two small ones can
// share a word. Try node[16], which
// is past what a sub-instruction can
// hold.
int step(const int *node, int count) {
  int value = node[1];
  int next = count + 1;
  return value * next;
}
