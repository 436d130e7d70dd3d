/* The writer and the reader, each a header and a source file. */
#ifndef TSDLC_GEN_EMIT_MODULES_H
#define TSDLC_GEN_EMIT_MODULES_H

#include "gen/emit/emitter.h"

/* The header's text lacks the shared definitions, which are whole only once the reader is made. */
struct module {
    const char *declarations;
    const char *source;
};

struct module emit_writer(struct emitter *emitter);
struct module emit_reader(struct emitter *emitter);

#endif
