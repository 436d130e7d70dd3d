/* Gets the TSDL text out of a file, which holds it plainly or in packets (section 7.1). */
#ifndef TSDLC_GEN_MODEL_CONTAINER_H
#define TSDLC_GEN_MODEL_CONTAINER_H

#include "gen/model/load.h"

struct tsdlc_container {
    struct tsdlc_span file;            /* for messages about the whole of it */
    const struct tsdlc_source *source; /* NULL once an error has been reported */
    bool is_packetized, is_big_endian;
};

/* `file.source` names the file. The text is a copy, in the arena. */
struct tsdlc_container tsdlc_open_container(struct tsdlc_arena *arena, struct tsdlc_span file,
                                            const uint8_t *bytes, size_t len_bytes,
                                            enum tsdlc_strictness strictness,
                                            struct tsdlc_diagnostics *diagnostics);

#endif
