/* Splits a callback's command line, or a compiler's response file, into words. No shell is
 * involved: only white space, quotes and the backslash mean anything. */
#ifndef TSDLC_TOOLS_BUILD_WORDS_H
#define TSDLC_TOOLS_BUILD_WORDS_H

#include "support/arena.h"

#include <stdbool.h>

struct build_words {
    const char **items;
    size_t count;
};

enum build_escapes {
    BUILD_ESCAPES_OUTSIDE_QUOTES, /* as in CMake's callbacks */
    BUILD_ESCAPES_EVERYWHERE      /* as in response files */
};

void build_add_word(struct tsdlc_arena *arena, struct build_words *words, const char *word);

/* Adds the NULL that ends an argv, and gives the array. */
const char **build_end_words(struct tsdlc_arena *arena, struct build_words *words);

/* Adds the words of `text`. False if a quote is left open. */
bool build_split_words(struct tsdlc_arena *arena, const char *text, enum build_escapes escapes,
                       struct build_words *words);

#endif
