#include "tools/build/words.h"

#include <ctype.h>
#include <string.h>

void build_add_word(struct tsdlc_arena *arena, struct build_words *words, const char *word)
{
    *TSDLC_APPEND(arena, words->items, words->count) = word;
}

const char **build_end_words(struct tsdlc_arena *arena, struct build_words *words)
{
    build_add_word(arena, words, NULL);
    return words->items;
}

bool build_split_words(struct tsdlc_arena *arena, const char *text, enum build_escapes escapes,
                       struct build_words *words)
{
    char *out = tsdlc_arena_array(arena, strlen(text) + 1, 1);
    char quote = '\0';
    bool in_word = false;
    for (const char *at = text; *at; at++) {
        if (!quote && isspace((unsigned char)*at)) {
            if (in_word)
                *out++ = '\0';
            in_word = false;
            continue;
        }
        if (!in_word)
            build_add_word(arena, words, out);
        in_word = true;
        if (*at == '\\' && at[1] && (!quote || escapes == BUILD_ESCAPES_EVERYWHERE))
            *out++ = *++at;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *out++ = *at;
    }
    return !quote;
}
