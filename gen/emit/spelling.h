/* How a schema's names, text and numbers are spelled in C. All of them pass through here. */
#ifndef TSDLC_GEN_EMIT_SPELLING_H
#define TSDLC_GEN_EMIT_SPELLING_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* `_` for each character that an identifier cannot hold. It may still begin with a digit. */
const char *c_word(struct tsdlc_arena *arena, const char *name);

/* The same, with `_` before a leading digit. */
const char *c_identifier(struct tsdlc_arena *arena, const char *name);

/* The same, with `_` after a keyword of C or C++ or a standard macro. */
const char *c_member(struct tsdlc_arena *arena, const char *name);

/* A string literal, continued on a new line after each newline in `text`. */
const char *c_string(struct tsdlc_arena *arena, const char *text);

/* `text` made safe inside a comment. */
const char *c_comment(struct tsdlc_arena *arena, const char *text);

const char *c_truth(bool value);
const char *c_unsigned(struct tsdlc_arena *arena, uint64_t value);
const char *c_integer(struct tsdlc_arena *arena, uint64_t value, bool is_signed);

const char *c_declaration(struct tsdlc_arena *arena, const char *type, const char *name);

#endif
