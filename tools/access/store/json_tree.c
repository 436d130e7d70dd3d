#include "tools/access/store/json_tree.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

static int refuse(struct json_tree *tree, const char *problem)
{
    tree->problem = problem;
    return 0;
}

static int add(struct json_tree *tree, uint8_t type, const char *text, size_t len)
{
    if (tree->depth)
        tree->nodes.items[tree->open[tree->depth - 1]].len++;
    else if (tree->nodes.count)
        return refuse(tree, "text follows the record");
    *LIST_ADD(tree->nodes) =
        (struct json_node){tree->key, text, tree->key_len, (uint32_t)len, 1, type};
    return 1;
}

/* A string that had escapes is in a buffer which the parser uses again. */
static const char *lasting(struct json_tree *tree, const unsigned char *bytes, size_t len_bytes)
{
    const char *text = (const char *)bytes;
    if ((uintptr_t)text >= (uintptr_t)tree->line && (uintptr_t)text < (uintptr_t)tree->line_end)
        return text;
    tree->has_escapes = true;
    return tsdlc_arena_text(&tree->arena, text, len_bytes);
}

static int on_null(void *tree)
{
    return add(tree, NODE_NULL, NULL, 0);
}

static int on_boolean(void *tree, int value)
{
    return add(tree, NODE_BOOLEAN, NULL, value != 0);
}

static int on_number(void *tree, const char *text, size_t len_bytes)
{
    return add(tree, NODE_NUMBER, text, len_bytes);
}

static int on_string(void *tree, const unsigned char *text, size_t len_bytes)
{
    return add(tree, NODE_STRING, lasting(tree, text, len_bytes), len_bytes);
}

static int on_key(void *context, const unsigned char *text, size_t len_bytes)
{
    struct json_tree *tree = context;
    tree->key = lasting(tree, text, len_bytes);
    tree->key_len = (uint32_t)len_bytes;
    return 1;
}

static int begin(struct json_tree *tree, uint8_t type)
{
    if (tree->depth == JSON_DEPTH_LIMIT)
        return refuse(tree, "the JSON is nested more than 1000 deep");
    if (!add(tree, type, NULL, 0))
        return 0;
    tree->open[tree->depth++] = (uint32_t)tree->nodes.count - 1;
    return 1;
}

static int on_object(void *tree)
{
    return begin(tree, NODE_OBJECT);
}

static int on_array(void *tree)
{
    return begin(tree, NODE_ARRAY);
}

static int on_end(void *context)
{
    struct json_tree *tree = context;
    uint32_t index = tree->open[--tree->depth];
    tree->nodes.items[index].span = (uint32_t)tree->nodes.count - index;
    return 1;
}

static const char *parser_problem(struct json_tree *tree)
{
    unsigned char *message = yajl_get_error(tree->parser, 0, NULL, 0);
    const char *problem = tsdlc_arena_format(&tree->arena, "not JSON at column %zu: %.*s",
                                             yajl_get_bytes_consumed(tree->parser),
                                             (int)strcspn((char *)message, "\n"), (char *)message);
    yajl_free_error(tree->parser, message);
    return problem;
}

/* yajl would turn half a surrogate pair into '?'. */
static const char *escape_problem(struct json_tree *tree, size_t len_bytes)
{
    json_error_t error;
    json_t *strict = json_loadb(tree->line, len_bytes,
                                JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    json_decref(strict);
    return strict ? NULL : tsdlc_arena_format(&tree->arena, "not JSON: %s", error.text);
}

const char *json_tree_parse(struct json_tree *tree, const char *line, size_t len_bytes)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_string,  on_object, on_key,
                                             on_end,    on_array,   on_end};
    if (!tree->parser) {
        tree->parser = yajl_alloc(&callbacks, NULL, tree);
        yajl_config(tree->parser, yajl_allow_multiple_values, 1);
        yajl_config(tree->parser, yajl_dont_validate_strings, 1);
    }
    tsdlc_arena_free(&tree->arena);
    tree->nodes.count = 0;
    tree->has_escapes = false;
    tree->line = line;
    tree->line_end = line + len_bytes;
    if (yajl_parse(tree->parser, (const unsigned char *)line, len_bytes) != yajl_status_ok)
        return tree->problem ? tree->problem : parser_problem(tree);
    if (tree->depth)
        return "the line ends inside a record";
    if (!tree->nodes.count)
        return "the line holds only blanks";
    if (tree->has_escapes && memmem(line, len_bytes, "\\u", 2))
        return escape_problem(tree, len_bytes);
    return NULL;
}

void json_tree_free(struct json_tree *tree)
{
    if (tree->parser)
        yajl_free(tree->parser);
    tsdlc_arena_free(&tree->arena);
    free(tree->nodes.items);
}
