// Pixels made darker, down to black.
// C does that in int, but bytes can
// stop at 0 by themselves.
void darken(
    unsigned char *restrict pixels,
    const unsigned char *shade) {
#pragma clang loop vectorize_width(16)
  for (int i = 0; i < 1024; i++) {
    int left = pixels[i] - shade[i];
    pixels[i] = left < 0 ? 0 : left;
  }
}
