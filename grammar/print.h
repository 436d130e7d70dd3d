/* Prints a syntax tree as compact TSDL. */
#ifndef TSDLC_GRAMMAR_PRINT_H
#define TSDLC_GRAMMAR_PRINT_H

#include "grammar/syntax.h"
#include "support/map.h"

/* `text` ends in NUL once anything has been printed, and lives in the arena. */
struct tsdlc_printer {
    struct tsdlc_arena *arena;
    char *text;
    size_t len_bytes, capacity_bytes;
    uint32_t depth;
    /* Babeltrace takes neither a field that is named like an alias nor a lone tag inside a body. A
     * first printing finds these, and a second makes up names with a suffix. */
    struct tsdlc_map alias_words; /* to whether a field has that name too */
    bool needs_suffix;
    const char *suffix;
    uint32_t made_up_count;
};

/* If what has been printed needs a second printing, empties the text and gives true. */
bool tsdlc_print_again(struct tsdlc_printer *printer);

void tsdlc_print_text(struct tsdlc_printer *printer, const char *text);
void tsdlc_print_string(struct tsdlc_printer *printer, const char *text);
/* With its semicolon; nothing if it is left out. */
void tsdlc_print_entry(struct tsdlc_printer *printer, const struct tsdlc_entry *entry);

/* What stands between the braces of a body. */
void tsdlc_print_entries(struct tsdlc_printer *printer, const struct tsdlc_entry *body);

#endif
