/* Debian 13's libcrypto calls strtol by the name that it has in C23, which Debian 12's C library
   lacks. The two differ only on a number that begins with 0b. */
PROVIDE(__isoc23_strtol = strtol);
