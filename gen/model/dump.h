/* The model as text, for tests and for debugging. */
#ifndef TSDLC_GEN_MODEL_DUMP_H
#define TSDLC_GEN_MODEL_DUMP_H

#include "gen/model/model.h"
#include "support/arena.h"

#include <stdio.h>

/* Shared types and slots are numbered as they are met, and a type is shown once, so models that
 * mean the same give the same text. */
void tsdlc_model_dump(struct tsdlc_arena *arena, const struct tsdlc_model *model, FILE *out);

#endif
