/* Prints a tree that the model has accepted, with no more spaces than the scanner needs. */
#include "grammar/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_bytes(struct tsdlc_printer *printer, const char *bytes, size_t len_bytes)
{
    if (printer->len_bytes + len_bytes >= printer->capacity_bytes) {
        printer->capacity_bytes = 2 * (printer->len_bytes + len_bytes) + 32;
        char *text = TSDLC_NEW_ARRAY(printer->arena, char, printer->capacity_bytes);
        printer->text = printer->text ? memcpy(text, printer->text, printer->len_bytes) : text;
    }
    memcpy(printer->text + printer->len_bytes, bytes, len_bytes);
    printer->len_bytes += len_bytes;
}

void tsdlc_print_text(struct tsdlc_printer *printer, const char *text)
{
    print_bytes(printer, text, strlen(text));
}

static void print_word(struct tsdlc_printer *printer, const char *word)
{
    int last = printer->len_bytes ? printer->text[printer->len_bytes - 1] : '\n';
    if (isalnum(last) || last == '_')
        print_bytes(printer, " ", 1);
    tsdlc_print_text(printer, word);
}

static bool is_tag(const char *name)
{
    for (enum tsdlc_specifier_kind kind = TSDLC_SPECIFIER_STRUCT; kind <= TSDLC_SPECIFIER_ENUM;
         kind++) {
        const char *keyword = tsdlc_specifier_keyword(kind);
        if (strncmp(name, keyword, strlen(keyword)) == 0 && name[strlen(keyword)] == ' ')
            return true;
    }
    return false;
}

static bool *find_alias_word(const struct tsdlc_printer *printer, const char *word,
                             size_t len_bytes)
{
    return tsdlc_map_get(&printer->alias_words, word, len_bytes);
}

static void print_type_name(struct tsdlc_printer *printer, const char *name)
{
    if (!printer->suffix || is_tag(name)) {
        print_word(printer, name);
        return;
    }
    while (*name) {
        size_t len_bytes = strcspn(name, " ");
        const bool *clashes = find_alias_word(printer, name, len_bytes);
        print_word(printer, "");
        print_bytes(printer, name, len_bytes);
        tsdlc_print_text(printer, clashes && *clashes ? printer->suffix : "");
        name += len_bytes + (name[len_bytes] == ' ');
    }
}

static void print_new_alias(struct tsdlc_printer *printer, const char *name)
{
    for (const char *word = is_tag(name) ? "" : name; *word;) {
        size_t len_bytes = strcspn(word, " ");
        void **clashes = tsdlc_map_at(printer->arena, &printer->alias_words, word, len_bytes);
        if (!*clashes)
            *clashes = TSDLC_NEW(printer->arena, bool);
        word += len_bytes + (word[len_bytes] == ' ');
    }
    print_type_name(printer, name);
}

static void print_field_name(struct tsdlc_printer *printer, const char *name)
{
    bool *clashes = printer->suffix ? NULL : find_alias_word(printer, name, strlen(name));
    if (clashes)
        printer->needs_suffix = *clashes = true;
    print_word(printer, name);
}

bool tsdlc_print_again(struct tsdlc_printer *printer)
{
    if (!printer->needs_suffix || printer->suffix)
        return false;
    uint64_t number = 0;
    do {
        printer->suffix = tsdlc_arena_format(printer->arena, "_t%" PRIu64, number);
        number = 7 * number + 1;
    } while (strstr(printer->text, printer->suffix));
    memset(printer->text, 0, printer->len_bytes);
    printer->len_bytes = 0;
    return true;
}

void tsdlc_print_string(struct tsdlc_printer *printer, const char *text)
{
    tsdlc_print_text(printer, "\"");
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        char escape[8] = {'\\', *text};
        if (c < ' ' || c == 0x7f)
            snprintf(escape, sizeof escape, "\\%03o", c);
        else if (c != '"' && c != '\\')
            *escape = 0;
        print_bytes(printer, *escape ? escape : text, *escape ? strlen(escape) : 1);
    }
    tsdlc_print_text(printer, "\"");
}

/* Prints nothing if there is no expression. */
static void print_expression(struct tsdlc_printer *printer, const char *before,
                             const struct tsdlc_expression *expression, const char *after)
{
    if (!expression)
        return;
    tsdlc_print_text(printer, before);
    if (expression->kind == TSDLC_EXPRESSION_INTEGER) {
        char digits[24];
        snprintf(digits, sizeof digits, "-%" PRIu64, expression->magnitude);
        tsdlc_print_text(printer, digits + !expression->is_negative);
    } else if (expression->kind == TSDLC_EXPRESSION_STRING) {
        tsdlc_print_string(printer, expression->text);
    } else {
        tsdlc_print_text(printer, expression->text);
    }
    tsdlc_print_text(printer, after);
}

void tsdlc_print_entries(struct tsdlc_printer *printer, const struct tsdlc_entry *body)
{
    printer->depth++;
    for (; body; body = body->next)
        tsdlc_print_entry(printer, body);
    printer->depth--;
}

static void print_body(struct tsdlc_printer *printer, const struct tsdlc_entry *body)
{
    tsdlc_print_text(printer, "{");
    tsdlc_print_entries(printer, body);
    tsdlc_print_text(printer, "}");
}

static void print_enumerators(struct tsdlc_printer *printer, const struct tsdlc_enumerator *item)
{
    tsdlc_print_text(printer, "{");
    for (; item; item = item->next) {
        tsdlc_print_string(printer, item->label);
        print_expression(printer, "=", item->low, "");
        print_expression(printer, " ... ", item->high, "");
        tsdlc_print_text(printer, item->next ? "," : "}");
    }
}

static void print_specifier(struct tsdlc_printer *printer, const struct tsdlc_specifier *specifier)
{
    if (specifier->name)
        print_type_name(printer, specifier->name);
    else
        print_word(printer, tsdlc_specifier_keyword(specifier->kind));
    if (specifier->kind == TSDLC_SPECIFIER_VARIANT)
        print_expression(printer, "<", specifier->argument, ">");
    if (specifier->container) {
        tsdlc_print_text(printer, ":");
        print_specifier(printer, specifier->container);
    }
    if (specifier->enumerators)
        print_enumerators(printer, specifier->enumerators);
    else if (specifier->has_body)
        print_body(printer, specifier->body);
    if (specifier->kind == TSDLC_SPECIFIER_STRUCT)
        print_expression(printer, specifier->has_body ? "align(" : " align(", specifier->argument,
                         ")");
}

/* A declarator with stars makes a declaration of its own, as it names another type. */
static void print_declaration(struct tsdlc_printer *printer, const struct tsdlc_entry *entry)
{
    bool is_new = true;
    for (const struct tsdlc_declarator *item = entry->declarators; item; item = item->next) {
        if (is_new && entry->kind == TSDLC_ENTRY_TYPEDEF)
            print_word(printer, "typedef");
        if (item->type_name)
            print_type_name(printer, item->type_name);
        else if (is_new)
            print_specifier(printer, entry->specifier);
        if (entry->kind == TSDLC_ENTRY_TYPEDEF)
            print_new_alias(printer, item->name);
        else if (entry->kind == TSDLC_ENTRY_FIELDS && item->name)
            print_field_name(printer, item->name);
        for (uint32_t i = 0; i < item->length_count; i++)
            print_expression(printer, "[", item->lengths[i], "]");
        print_expression(printer, ":", item->bits, "");
        if (item->next) {
            is_new = item->type_name || item->next->type_name;
            tsdlc_print_text(printer, is_new ? ";" : ",");
        }
    }
}

/* Further names are each an alias of the one before, as other readers take only one. */
static void print_alias(struct tsdlc_printer *printer, const struct tsdlc_entry *entry)
{
    print_word(printer, "typealias");
    print_declaration(printer, entry);
    for (const struct tsdlc_declarator *alias = entry->aliases; alias; alias = alias->next) {
        tsdlc_print_text(printer, ":=");
        print_new_alias(printer, alias->name);
        if (alias->next) {
            tsdlc_print_text(printer, ";typealias");
            print_type_name(printer, alias->name);
        }
    }
}

/* Babeltrace lets only a typealias hide an outer name. */
static void print_typedef(struct tsdlc_printer *printer, const struct tsdlc_entry *entry)
{
    struct tsdlc_declarator *item = entry->declarators;
    struct tsdlc_entry alias = *entry;
    alias.kind = TSDLC_ENTRY_ALIAS;
    alias.aliases = item;
    if (printer->depth && !item->next)
        print_alias(printer, &alias);
    else
        print_declaration(printer, entry);
}

static void print_tags(struct tsdlc_printer *printer, const struct tsdlc_specifier *tag)
{
    bool is_alias = printer->depth && printer->suffix;
    printer->needs_suffix |= printer->depth > 0;
    for (; tag; tag = tag->next) {
        print_word(printer, is_alias ? "typealias" : "");
        print_specifier(printer, tag);
        if (is_alias)
            tsdlc_print_text(printer,
                             tsdlc_arena_format(printer->arena, ":=%s_%" PRIu32, printer->suffix,
                                                printer->made_up_count++));
        tsdlc_print_text(printer, !tag->next ? "" : printer->depth ? ";" : ";\n");
    }
}

void tsdlc_print_entry(struct tsdlc_printer *printer, const struct tsdlc_entry *entry)
{
    if (entry->is_left_out)
        return;
    switch (entry->kind) {
    case TSDLC_ENTRY_BLOCK:
        print_word(printer, entry->key);
        print_body(printer, entry->body);
        break;
    case TSDLC_ENTRY_VALUE:
        print_word(printer, entry->key);
        print_expression(printer, "=", entry->value, "");
        break;
    case TSDLC_ENTRY_TYPE:
        print_word(printer, entry->key);
        tsdlc_print_text(printer, ":=");
        print_declaration(printer, entry);
        break;
    case TSDLC_ENTRY_TAGS:
        print_tags(printer, entry->specifier);
        break;
    case TSDLC_ENTRY_FIELDS:
        print_declaration(printer, entry);
        break;
    case TSDLC_ENTRY_TYPEDEF:
        print_typedef(printer, entry);
        break;
    case TSDLC_ENTRY_ALIAS:
        print_alias(printer, entry);
        break;
    }
    tsdlc_print_text(printer, ";");
}
