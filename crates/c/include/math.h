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
__computes long lround(double);
__computes int isnan(double), isinf(double), isfinite(double);
__writes double modf(double, double *), frexp(double, int *);
