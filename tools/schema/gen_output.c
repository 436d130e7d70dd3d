#include "tools/schema/gen_output.h"

#include "gen/emit/text.h"
#include "tools/cli/command.h"
#include "tools/cli/output_file.h"

#include <string.h>
#include <sys/stat.h>

static bool has_text(const char *path, const char *text)
{
    struct stat status;
    size_t left = strlen(text);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size != left)
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char block[1 << 16];
    size_t len;
    while (left && (len = fread(block, 1, left < sizeof block ? left : sizeof block, file)) &&
           memcmp(block, text, len) == 0) {
        text += len;
        left -= len;
    }
    fclose(file);
    return left == 0;
}

/* Escapes as gcc -M does, which make, ninja and CMake all read. */
static bool append_make_word(struct tsdlc_arena *arena, struct text *rule, const char *path)
{
    if (strpbrk(path, "\n\r\t;|\\=%"))
        return !cli_error("a dependency file cannot name '%s', as make would misread it", path);
    for (; *path; path++) {
        if (strchr(" #:*?[$", *path))
            text_append(arena, rule, *path == '$' ? "$" : "\\", 1);
        text_append(arena, rule, path, 1);
    }
    return true;
}

static const char *dependency_rule(struct tsdlc_arena *arena, struct emit_files files,
                                   const char *schema)
{
    struct text rule = {0};
    for (uint32_t i = 0; i < files.count; i++) {
        text_append(arena, &rule, " ", i > 0);
        if (!append_make_word(arena, &rule, files.items[i].name))
            return NULL;
    }
    text_append(arena, &rule, ": ", 2);
    if (!append_make_word(arena, &rule, schema))
        return NULL;
    text_append(arena, &rule, "\n", 1);
    return rule.bytes;
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

static bool write_aside(struct tsdlc_arena *arena, struct cli_output *output, struct emit_file file,
                        const char *schema)
{
    if (has_text(file.name, file.text))
        return true;
    if (is_same_file(file.name, schema))
        return !cli_error("%s would replace the schema itself: choose another -o or --prefix",
                          file.name);
    const char *slash = strrchr(file.name, '/');
    if (slash && slash != file.name &&
        !cli_make_directory(tsdlc_arena_text(arena, file.name, (size_t)(slash - file.name))))
        return false;
    if (!cli_output_open(output, file.name))
        return false;
    fputs(file.text, output->stream);
    return cli_output_finish(output);
}

bool store_generated(struct tsdlc_arena *arena, struct emit_files files, const char *directory,
                     const char *schema, const char *depfile)
{
    if (!cli_make_directory(directory))
        return false;
    for (uint32_t i = 0; i < files.count; i++)
        files.items[i].name = tsdlc_arena_format(arena, "%s/%s", directory, files.items[i].name);
    if (depfile) {
        const char *rule = dependency_rule(arena, files, schema);
        if (!rule)
            return false;
        *TSDLC_APPEND(arena, files.items, files.count) = (struct emit_file){depfile, rule};
    }

    struct cli_output *outputs = TSDLC_NEW_ARRAY(arena, struct cli_output, files.count);
    bool is_whole = true;
    for (uint32_t i = 0; is_whole && i < files.count; i++)
        is_whole = write_aside(arena, &outputs[i], files.items[i], schema);
    for (uint32_t i = 0; i < files.count; i++) {
        is_whole = is_whole && cli_output_commit(&outputs[i]);
        cli_output_discard(&outputs[i]);
    }
    return is_whole;
}
