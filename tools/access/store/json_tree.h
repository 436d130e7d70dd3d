/* One line of JSON as a flat tree. yajl parses it, since it gives numbers as their text and shows
 * every key: jansson holds no integer above 2^63 - 1, and json-c hides overflow and repeats. */
#ifndef TSDLC_TOOLS_ACCESS_STORE_JSON_TREE_H
#define TSDLC_TOOLS_ACCESS_STORE_JSON_TREE_H

#include "support/arena.h"
#include "tools/access/list.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    JSON_DEPTH_LIMIT = 1000
};

enum node_type {
    NODE_NULL,
    NODE_BOOLEAN,
    NODE_NUMBER,
    NODE_STRING,
    NODE_ARRAY,
    NODE_OBJECT
};

/* A container's children follow it, each followed by its own. Texts do not end in NUL. */
struct json_node {
    const char *key, *text;
    uint32_t key_len;
    uint32_t len;  /* of the text; of a container, its children; of a boolean, its value */
    uint32_t span; /* this node and all within it */
    uint8_t type;
};

/* A zeroed tree is ready. */
struct json_tree {
    LIST_OF(struct json_node) nodes; /* the root is first */
    struct tsdlc_arena arena;        /* lasts as long as the nodes */
    struct yajl_handle_t *parser;
    const char *line, *line_end, *key, *problem;
    uint32_t key_len, depth, open[JSON_DEPTH_LIMIT];
    bool has_escapes;
};

/* Parses UTF-8 that ends in a newline, and gives NULL or what is wrong with it. The nodes point
 * into the line and last until the next call. After a failure the tree can only be freed. */
const char *json_tree_parse(struct json_tree *tree, const char *line, size_t len_bytes);
void json_tree_free(struct json_tree *tree);

#endif
