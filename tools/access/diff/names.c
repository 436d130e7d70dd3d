/* Paths and commands hold process ids, temporary names and the run's own directory. Nothing marks
 * those, but they show as words that only one of the two runs has. Such a word is masked if it
 * looks generated, named a file that was removed, or was on the recorded command's own line. */
#include "tools/access/diff/diff.h"

#include <ctype.h>
#include <string.h>

enum {
    SHORTEST_RANDOM_BYTES = 6, /* as mkstemp makes */
    WORD_SEEN = 0,
    WORD_SUSPECT = 1,
    MASKED_WORD = 1,
    MASKED_ROOT = 2
};

struct vocabulary {
    struct index words[RUN_COUNT];
    const char *roots[RUN_COUNT]; /* NULL unless they differ */
};

static bool is_word_byte(char c)
{
    return isalnum((uint8_t)c) || c == '_' || (uint8_t)c > 127;
}

/* The length of the word, or of the one other byte, at the start of the text. */
static size_t piece_bytes(const char *text)
{
    size_t len_bytes = 1;
    while (is_word_byte(text[0]) && is_word_byte(text[len_bytes]))
        len_bytes++;
    return len_bytes;
}

static bool looks_generated(const char *word, size_t len_bytes)
{
    for (size_t i = 0; i < len_bytes; i++)
        if (isdigit((uint8_t)word[i]) ||
            (i && len_bytes >= SHORTEST_RANDOM_BYTES && isupper((uint8_t)word[i])))
            return true;
    return false;
}

/* Words from `suspect` on are suspect, whatever they look like. */
static void learn(struct index *words, const char *text, const char *suspect)
{
    for (size_t len_bytes; *text; text += len_bytes) {
        len_bytes = piece_bytes(text);
        if (!is_word_byte(*text))
            continue;
        uint32_t *word = index_at(words, access_digest(DIGEST_SEED, text, len_bytes));
        if (*word != WORD_SUSPECT)
            *word = (suspect && text >= suspect) || looks_generated(text, len_bytes) ? WORD_SUSPECT
                                                                                     : WORD_SEEN;
    }
}

static uint64_t masked_hash(const struct vocabulary *vocabulary, unsigned run, const char *text)
{
    const char *root = vocabulary->roots[run];
    size_t root_bytes = root ? strlen(root) : 0;
    uint64_t hash = 0;
    for (size_t len_bytes; *text; text += len_bytes) {
        bool is_root = root && *text == '/' && strncmp(text, root, root_bytes) == 0 &&
                       !is_word_byte(text[root_bytes]);
        len_bytes = is_root ? root_bytes : piece_bytes(text);
        uint64_t piece = is_root ? MASKED_ROOT : access_digest(DIGEST_SEED, text, len_bytes);
        if (is_word_byte(*text) && index_get(&vocabulary->words[!run], piece) == NONE &&
            index_get(&vocabulary->words[run], piece) == WORD_SUSPECT)
            piece = MASKED_WORD;
        hash = hash_mix(hash, piece);
    }
    return hash;
}

static void learn_run(struct index *words, const struct run *run)
{
    for (size_t i = 0; i < run->texts.count; i++) {
        const struct text *text = &run->texts.items[i];
        learn(words, text->bytes, text->was_removed ? strrchr(text->bytes, '/') : NULL);
    }
}

bool names_mask(struct run *runs)
{
    struct vocabulary vocabulary = {0};
    const char *commands[RUN_COUNT], *cwds[RUN_COUNT];
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        const struct thread *root = run_root(&runs[run]);
        bool is_known = root && root->command != NONE;
        commands[run] = is_known ? run_text(&runs[run], root->command) : "";
        cwds[run] = is_known ? run_text(&runs[run], root->cwd) : "";
        learn_run(&vocabulary.words[run], &runs[run]);
    }
    if (strcmp(cwds[RUN_A], cwds[RUN_B]) != 0 && strlen(cwds[RUN_A]) > 1 && strlen(cwds[RUN_B]) > 1)
        memcpy(vocabulary.roots, cwds, sizeof cwds);
    bool is_same_command = masked_hash(&vocabulary, RUN_A, commands[RUN_A]) ==
                           masked_hash(&vocabulary, RUN_B, commands[RUN_B]);
    for (unsigned run = 0; run < RUN_COUNT; run++) {
        learn(&vocabulary.words[run], commands[run], commands[run]);
        for (size_t i = 0; i < runs[run].texts.count; i++)
            runs[run].texts.items[i].hash =
                masked_hash(&vocabulary, run, runs[run].texts.items[i].bytes);
    }
    index_free(&vocabulary.words[RUN_A]);
    index_free(&vocabulary.words[RUN_B]);
    return is_same_command;
}

uint64_t names_without_numbers(const char *text)
{
    uint64_t hash = 0;
    for (size_t len_bytes; *text; text += len_bytes) {
        len_bytes = piece_bytes(text);
        if (is_word_byte(*text) && !looks_generated(text, len_bytes))
            hash = access_digest(hash_mix(hash, 0), text, len_bytes);
    }
    return hash;
}
