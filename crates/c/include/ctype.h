__computes int isalnum(int), isalpha(int), isdigit(int), islower(int), isupper(int), isspace(int),
    ispunct(int), isprint(int), isxdigit(int), tolower(int), toupper(int);
