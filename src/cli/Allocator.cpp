// The program's operator new is mimalloc's. The sanitizers bring their own.
#ifndef MILLRACE_SANITIZED
#include <mimalloc-new-delete.h>
#endif
