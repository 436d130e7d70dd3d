/* The two files of a writer. */
#ifndef TSDLC_GEN_EMIT_WRITER_H
#define TSDLC_GEN_EMIT_WRITER_H

#include "gen/emit/emitter.h"

/* The header's text lacks the shared definitions, which are whole only once the reader is made. */
struct module {
    const char *declarations;
    const char *source;
};

struct module emit_writer(struct emitter *emitter);

#endif
