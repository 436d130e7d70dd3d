/* Reads what a step does from the command line of a compiler, linker or archiver. */
#ifndef TSDLC_TOOLS_BUILD_TOOLCHAIN_H
#define TSDLC_TOOLS_BUILD_TOOLCHAIN_H

#include "support/arena.h"

#include <tsdlc/snippet.h>

/* Gives the role, language, source, outputs and compile trace; for any other program, just the
 * role custom. With `is_compiler`, an unfamiliar program is taken to have cc's options. */
struct tsdlc_snippet_step build_read_command(struct tsdlc_arena *arena, char **argv,
                                             bool is_compiler);

#endif
