/* Names that a struct member cannot have. */
#ifndef TSDLC_GEN_EMIT_RESERVED_H
#define TSDLC_GEN_EMIT_RESERVED_H

#include <stdbool.h>

/* Is it a keyword of C or C++, a type that generated code names, or a macro without parameters
 * from a compiler or a standard header? */
bool is_reserved(const char *name);

#endif
