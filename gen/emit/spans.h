/* P_SPAN: pairs of events named NAME_begin and NAME_end. */
#ifndef TSDLC_GEN_EMIT_SPANS_H
#define TSDLC_GEN_EMIT_SPANS_H

#include "gen/emit/arguments.h"

/* The kind that ends the span which `kind` begins, or NULL. `arguments` is by kind. */
const struct kind *span_end_of(struct emitter *emitter, const struct kind *kind,
                               const struct arguments *arguments);

void declare_span(struct emitter *emitter, struct text *out, const struct kind *begin,
                  const struct kind *end, const struct arguments *arguments);

#endif
