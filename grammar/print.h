/* Prints a syntax tree as compact TSDL. */
#ifndef TSDLC_GRAMMAR_PRINT_H
#define TSDLC_GRAMMAR_PRINT_H

#include "grammar/syntax.h"

/* `text` ends in NUL once anything has been printed, and lives in the arena. */
struct tsdlc_printer {
    struct tsdlc_arena *arena;
    char *text;
    size_t len_bytes, capacity_bytes;
};

void tsdlc_print_text(struct tsdlc_printer *printer, const char *text);
void tsdlc_print_string(struct tsdlc_printer *printer, const char *text);
/* With its semicolon; nothing if it is left out. */
void tsdlc_print_entry(struct tsdlc_printer *printer, const struct tsdlc_entry *entry);

#endif
