#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#endif
#define static_assert _Static_assert
