#define M_E 2.718281828459045
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_SQRT1_2 0.7071067811865476
#define M_SQRT2 1.4142135623730951
#define INFINITY 1e99f
#define HUGE_VAL 1e999
#define NAN __builtin_nanf("")
double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double),
    atan2(double, double), sinh(double), cosh(double), tanh(double), exp(double), exp2(double),
    log(double), log2(double), log10(double), pow(double, double), sqrt(double), cbrt(double),
    hypot(double, double), ceil(double), floor(double), round(double), trunc(double), rint(double),
    fabs(double), fmod(double, double), fmin(double, double), fmax(double, double),
    copysign(double, double), ldexp(double, int);
float sinf(float), cosf(float), expf(float), logf(float), powf(float, float),
    sqrtf(float), fabsf(float), floorf(float), ceilf(float), roundf(float);
double asinh(double), acosh(double), atanh(double), expm1(double), log1p(double),
    logb(double), erf(double), erfc(double), tgamma(double), lgamma(double), nearbyint(double),
    remainder(double, double), fdim(double, double), nextafter(double, double),
    fma(double, double, double), scalbn(double, int);
float tanf(float), asinf(float), acosf(float), atanf(float), atan2f(float, float),
    tanhf(float), log2f(float), log10f(float), truncf(float), fmodf(float, float),
    fminf(float, float), fmaxf(float, float), hypotf(float, float), cbrtf(float);
long double sqrtl(long double), fabsl(long double), powl(long double, long double),
    floorl(long double), ceill(long double), roundl(long double), logl(long double),
    expl(long double);
long lround(double), lrint(double), lroundf(float);
long long llround(double), llrint(double);
int isnan(double), isinf(double), isfinite(double), isnormal(double), signbit(double),
    fpclassify(double), ilogb(double);
double modf(double, double *), frexp(double, int *);
