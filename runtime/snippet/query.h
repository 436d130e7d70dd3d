/* What the query files and the environment ask for, merged. */
#ifndef TSDLC_RUNTIME_SNIPPET_QUERY_H
#define TSDLC_RUNTIME_SNIPPET_QUERY_H

#include "runtime/snippet/names.h"
#include "runtime/snippet/text.h"

struct tsdlc_query {
    uint32_t hooks;    /* a bit for each enum tsdlc_hook */
    uint32_t options;  /* a bit for each enum tsdlc_query_option */
    json_t *callbacks; /* an array of strings, in the order read */
};

/* False if a file is bad; `query` then holds the others. Release it either way. */
bool tsdlc_query_read(const char *build_dir, struct tsdlc_query *query,
                      struct tsdlc_snippet_error *error);
void tsdlc_query_release(struct tsdlc_query *query);

static inline bool tsdlc_query_has_option(const struct tsdlc_query *query,
                                          enum tsdlc_query_option option)
{
    return query->options >> option & 1;
}

static inline bool tsdlc_query_has_hook(const struct tsdlc_query *query, enum tsdlc_hook hook)
{
    return query->hooks >> hook & 1;
}

#endif
