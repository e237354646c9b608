/* Loops whose estimates are compared with llvm-mca's. */
#define EACH for (int i = 0; i < n; i++)

float total(const float *a, int n) { float s = 0; EACH s += a[i]; return s; }
double horner(const double *c, double x, int n) { double s = 0; EACH s = s * x + c[i]; return s; }
void scale(float *restrict d, const float *a, float k, int n) { EACH d[i] = a[i] * k + 1; }
void ratio(double *restrict d, const double *a, const double *b, int n) { EACH d[i] = a[i] / b[i]; }
unsigned hash(const unsigned char *s, int n) { unsigned h = 7; EACH h = (h ^ s[i]) * 16777619; return h; }
int depth(void **p) { int n = 0; while (p) p = *p, n++; return n; }
void widen(int *restrict d, const short *a, int n) { EACH d[i] = a[i] * a[i]; }
void look_up(unsigned char *restrict d, const unsigned char *a, const unsigned char *t, int n) { EACH d[i] = t[a[i]]; }
unsigned long shuffle(unsigned long x, int n) { EACH x ^= x << 13, x ^= x >> 7; return x; }
void prefix(int *restrict d, const int *a, int n) { int s = 0; EACH d[i] = s += a[i]; }
