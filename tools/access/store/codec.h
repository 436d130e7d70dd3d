/* Moves values between C and JSON in either direction, so that a shape is spelled out once.
 *
 * Each function takes the key of a member of the current object, or NULL for the root or the next
 * item of the current array. Writing only reads the values; its bytes are the ones Hermit writes.
 * Reading checks types and ranges, and on a fault sets `problem` and jumps to `on_fault`. */
#ifndef TSDLC_TOOLS_ACCESS_STORE_CODEC_H
#define TSDLC_TOOLS_ACCESS_STORE_CODEC_H

#include "tools/access/store/json_tree.h"

enum {
    CODEC_DEPTH = 12
};

/* A zeroed codec writes to `text`. */
struct codec {
    LIST_OF(char) text;
    struct json_tree *tree; /* set for reading */
    struct codec_level {
        const struct json_node *node, *next_item;
        const char *key;
        char closer;
        bool has_items;
    } levels[CODEC_DEPTH];
    unsigned depth;
    LIST_OF(char) scratch; /* what was read, until the next codec_start */
    const char *problem;
    jmp_buf on_fault;
};

void codec_start(struct codec *codec);
void codec_free(struct codec *codec);
_Noreturn void codec_fault(struct codec *codec, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void codec_u64(struct codec *codec, const char *key, uint64_t *value);
void codec_u32(struct codec *codec, const char *key, uint32_t *value);
void codec_u8(struct codec *codec, const char *key, uint8_t *value);
void codec_i64(struct codec *codec, const char *key, int64_t *value);
void codec_i32(struct codec *codec, const char *key, int32_t *value);
void codec_bool(struct codec *codec, const char *key, uint8_t *value);
void codec_text(struct codec *codec, const char *key, const char **value);
void codec_hex(struct codec *codec, const char *key, const uint8_t **bytes, uint32_t *len_bytes);
/* An index into `names`, which ends with NULL. */
void codec_name(struct codec *codec, const char *key, uint8_t *value, const char *const *names);

/* Whether the member has a value, which the caller then moves. Without one, the first writes null
 * and the second nothing; both read null and absence alike. */
bool codec_nullable(struct codec *codec, const char *key, uint8_t *has_value);
bool codec_optional(struct codec *codec, const char *key, uint8_t *has_value);
/* Reading only. */
bool codec_is_object(struct codec *codec, const char *key);

void codec_object(struct codec *codec, const char *key);
/* An object whose one key is names[*tag]. Gives that key. */
const char *codec_variant(struct codec *codec, const char *key, uint8_t *tag,
                          const char *const *names);
void codec_array(struct codec *codec, const char *key, uint32_t *count);
/* Ends the current object, variant or array. */
void codec_end(struct codec *codec);

/* An array that is left out when empty, with `item` called for each. Gives the items: when
 * reading, new ones. */
const void *codec_list(struct codec *codec, const char *key, const void *items, uint32_t *count,
                       size_t item_bytes, void (*item)(struct codec *, void *));

#endif
