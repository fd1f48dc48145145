#define M_E 2.718281828459045
#define M_PI 3.141592653589793
#define M_SQRT2 1.4142135623730951
#define INFINITY 1e99f
#define HUGE_VAL 1e999
#define NAN (0.0f / 0.0f)
#define FLT_EPSILON 1.1920929e-7f
#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e38f
#define DBL_EPSILON 2.220446049250313e-16
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e308
__computes double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double),
    atan2(double, double), sinh(double), cosh(double), tanh(double), exp(double), exp2(double),
    log(double), log2(double), log10(double), pow(double, double), sqrt(double), cbrt(double),
    hypot(double, double), ceil(double), floor(double), round(double), trunc(double), rint(double),
    fabs(double), fmod(double, double), fmin(double, double), fmax(double, double),
    copysign(double, double), ldexp(double, int);
__computes float sinf(float), cosf(float), expf(float), logf(float), powf(float, float),
    sqrtf(float), fabsf(float), floorf(float), ceilf(float), roundf(float);
__computes double asinh(double), acosh(double), atanh(double), expm1(double), log1p(double),
    logb(double), erf(double), erfc(double), tgamma(double), lgamma(double), nearbyint(double),
    remainder(double, double), fdim(double, double), nextafter(double, double),
    fma(double, double, double), scalbn(double, int);
__computes float tanf(float), asinf(float), acosf(float), atanf(float), atan2f(float, float),
    tanhf(float), log2f(float), log10f(float), truncf(float), fmodf(float, float),
    fminf(float, float), fmaxf(float, float), hypotf(float, float), cbrtf(float);
__computes long double sqrtl(long double), fabsl(long double), powl(long double, long double),
    floorl(long double), ceill(long double), roundl(long double), logl(long double),
    expl(long double);
__computes long lround(double), lrint(double), lroundf(float);
__computes long long llround(double), llrint(double);
__computes int isnan(double), isinf(double), isfinite(double), isnormal(double), signbit(double),
    fpclassify(double), ilogb(double);
__writes double modf(double, double *), frexp(double, int *);
