#include "tools/access/store/codec.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCRATCH_BYTES = 64 << 10,
    QUOTED_BYTES = 60
};

static const char hex_digits[] = "0123456789abcdef";

void codec_start(struct codec *codec)
{
    codec->text.count = codec->scratch.count = codec->depth = 0;
    codec->levels[0] =
        (struct codec_level){.next_item = codec->tree ? codec->tree->nodes.items : NULL};
    if (codec->tree)
        LIST_RESERVE(codec->scratch, SCRATCH_BYTES);
}

void codec_free(struct codec *codec)
{
    free(codec->text.items);
    free(codec->scratch.items);
}

void codec_fault(struct codec *codec, const char *key, const char *format, ...)
{
    struct tsdlc_arena *arena = &codec->tree->arena;
    const char *place = key;
    for (unsigned depth = codec->depth; depth > 0; depth--) {
        const char *outer = codec->levels[depth].key;
        if (outer)
            place = place ? tsdlc_arena_format(arena, "%s.%s", outer, place) : outer;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *cause = tsdlc_arena_vformat(arena, format, arguments);
    va_end(arguments);
    codec->problem = place ? tsdlc_arena_format(arena, "'%s' %s", place, cause)
                           : tsdlc_arena_format(arena, "the record %s", cause);
    longjmp(codec->on_fault, 1);
}

static void put(struct codec *codec, const char *bytes, size_t len_bytes)
{
    LIST_RESERVE(codec->text, len_bytes + 1);
    memcpy(codec->text.items + codec->text.count, bytes, len_bytes);
    codec->text.count += len_bytes;
}

static void put_char(struct codec *codec, char c)
{
    *LIST_ADD(codec->text) = c;
}

static void put_hex(struct codec *codec, uint8_t byte)
{
    put_char(codec, hex_digits[byte >> 4]);
    put_char(codec, hex_digits[byte & 15]);
}

static void put_key(struct codec *codec, const char *key)
{
    struct codec_level *level = &codec->levels[codec->depth];
    if (level->has_items)
        put_char(codec, ',');
    level->has_items = true;
    if (!key)
        return;
    put_char(codec, '"');
    put(codec, key, strlen(key));
    put(codec, "\":", 2);
}

static void put_number(struct codec *codec, const char *key, bool is_negative, uint64_t magnitude)
{
    char digits[24], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (is_negative)
        *--first = '-';
    put_key(codec, key);
    put(codec, first, (size_t)(digits + sizeof digits - first));
}

/* The libraries write \u escapes in upper case, which Hermit does not. */
static void put_string(struct codec *codec, const char *key, const char *text)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    put_key(codec, key);
    put_char(codec, '"');
    for (; *text; text++) {
        if ((uint8_t)*text >= ' ' && *text != '"' && *text != '\\') {
            put_char(codec, *text);
        } else if (strchr(special, *text)) {
            put_char(codec, '\\');
            put_char(codec, letters[strchr(special, *text) - special]);
        } else {
            put(codec, "\\u00", 4);
            put_hex(codec, (uint8_t)*text);
        }
    }
    put_char(codec, '"');
}

static void *allocate(struct codec *codec, size_t size_bytes)
{
    size_bytes = (size_bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size_bytes > codec->scratch.capacity - codec->scratch.count)
        return tsdlc_arena_array(&codec->tree->arena, size_bytes, 1);
    codec->scratch.count += size_bytes;
    return memset(codec->scratch.items + codec->scratch.count - size_bytes, 0, size_bytes);
}

static const struct json_node *find(struct codec *codec, const char *key)
{
    struct codec_level *level = &codec->levels[codec->depth];
    const struct json_node *found = NULL;
    if (!key) {
        found = level->next_item;
        level->next_item += found->span;
        return found;
    }
    size_t key_len = strlen(key);
    const struct json_node *end = level->node + level->node->span;
    for (const struct json_node *each = level->node + 1; each < end; each += each->span) {
        if (each->key_len != key_len || each->key[0] != key[0] ||
            memcmp(each->key, key, key_len) != 0)
            continue;
        if (found)
            codec_fault(codec, key, "is given twice");
        found = each;
    }
    return found;
}

static const struct json_node *expect(struct codec *codec, const char *key, uint8_t type)
{
    static const char *const names[] = {"null",     "a boolean", "a number",
                                        "a string", "an array",  "an object"};
    const struct json_node *node = find(codec, key);
    if (!node)
        codec_fault(codec, key, "is missing");
    if (node->type != type)
        codec_fault(codec, key, "must be %s, not %s", names[type], names[node->type]);
    return node;
}

static int quoted_len(uint32_t len_bytes)
{
    return len_bytes < QUOTED_BYTES ? (int)len_bytes : QUOTED_BYTES;
}

/* Gives a negative number in two's complement. */
static uint64_t read_integer(struct codec *codec, const char *key, int64_t least, uint64_t most)
{
    const struct json_node *node = expect(codec, key, NODE_NUMBER);
    bool is_negative = node->text[0] == '-', is_valid = true;
    uint64_t magnitude = 0;
    for (uint32_t i = is_negative; i < node->len && is_valid; i++) {
        unsigned digit = (unsigned)(node->text[i] - '0');
        is_valid = digit < 10 && !__builtin_mul_overflow(magnitude, 10, &magnitude) &&
                   !__builtin_add_overflow(magnitude, digit, &magnitude);
    }
    if (!is_valid || (is_negative ? !magnitude || magnitude > -(uint64_t)least : magnitude > most))
        codec_fault(codec, key, "must be a whole number from %" PRId64 " to %" PRIu64 ", not %.*s",
                    least, most, quoted_len(node->len), node->text);
    return is_negative ? -magnitude : magnitude;
}

void codec_u64(struct codec *codec, const char *key, uint64_t *value)
{
    if (codec->tree)
        *value = read_integer(codec, key, 0, UINT64_MAX);
    else
        put_number(codec, key, false, *value);
}

void codec_u32(struct codec *codec, const char *key, uint32_t *value)
{
    if (codec->tree)
        *value = (uint32_t)read_integer(codec, key, 0, UINT32_MAX);
    else
        put_number(codec, key, false, *value);
}

void codec_u8(struct codec *codec, const char *key, uint8_t *value)
{
    if (codec->tree)
        *value = (uint8_t)read_integer(codec, key, 0, UINT8_MAX);
    else
        put_number(codec, key, false, *value);
}

void codec_i64(struct codec *codec, const char *key, int64_t *value)
{
    if (codec->tree)
        *value = (int64_t)read_integer(codec, key, INT64_MIN, INT64_MAX);
    else
        put_number(codec, key, *value < 0, *value < 0 ? -(uint64_t)*value : (uint64_t)*value);
}

void codec_i32(struct codec *codec, const char *key, int32_t *value)
{
    if (codec->tree)
        *value = (int32_t)read_integer(codec, key, INT32_MIN, INT32_MAX);
    else
        codec_i64(codec, key, &(int64_t){*value});
}

void codec_bool(struct codec *codec, const char *key, uint8_t *value)
{
    if (codec->tree) {
        *value = (uint8_t)expect(codec, key, NODE_BOOLEAN)->len;
        return;
    }
    put_key(codec, key);
    put(codec, *value ? "true" : "false", *value ? 4 : 5);
}

void codec_text(struct codec *codec, const char *key, const char **value)
{
    if (!codec->tree) {
        put_string(codec, key, *value);
        return;
    }
    const struct json_node *node = expect(codec, key, NODE_STRING);
    if (memchr(node->text, 0, node->len))
        codec_fault(codec, key, "holds a NUL character, which no name or path can");
    *value = memcpy(allocate(codec, node->len + 1), node->text, node->len);
}

void codec_hex(struct codec *codec, const char *key, const uint8_t **bytes, uint32_t *len_bytes)
{
    if (!codec->tree) {
        put_key(codec, key);
        put_char(codec, '"');
        for (uint32_t i = 0; i < *len_bytes; i++)
            put_hex(codec, (*bytes)[i]);
        put_char(codec, '"');
        return;
    }
    const struct json_node *node = expect(codec, key, NODE_STRING);
    if (node->len % 2)
        codec_fault(codec, key, "has an odd number of hex digits");
    uint8_t *decoded = allocate(codec, node->len / 2);
    for (uint32_t i = 0; i < node->len; i++) {
        const char *digit = strchr(hex_digits, tolower((uint8_t)node->text[i]));
        if (!digit || !*digit)
            codec_fault(codec, key, "must hold only hex digits");
        decoded[i / 2] = (uint8_t)(decoded[i / 2] << 4 | (digit - hex_digits));
    }
    *bytes = decoded;
    *len_bytes = node->len / 2;
}

static uint8_t index_of(struct codec *codec, const char *key, const char *text, uint32_t len_bytes,
                        const char *const *names)
{
    for (uint8_t i = 0; names[i] && len_bytes; i++)
        if (names[i][0] == text[0] && strlen(names[i]) == len_bytes &&
            memcmp(names[i], text, len_bytes) == 0)
            return i;
    const char *known = names[0];
    for (size_t i = 1; names[i]; i++)
        known = tsdlc_arena_format(&codec->tree->arena, "%s, %s", known, names[i]);
    codec_fault(codec, key, "is \"%.*s\", which is none of: %s", quoted_len(len_bytes), text,
                known);
}

void codec_name(struct codec *codec, const char *key, uint8_t *value, const char *const *names)
{
    if (!codec->tree) {
        put_string(codec, key, names[*value]);
        return;
    }
    const struct json_node *node = expect(codec, key, NODE_STRING);
    *value = index_of(codec, key, node->text, node->len, names);
}

bool codec_optional(struct codec *codec, const char *key, uint8_t *has_value)
{
    if (codec->tree) {
        const struct json_node *node = find(codec, key);
        *has_value = node && node->type != NODE_NULL;
    }
    return *has_value;
}

bool codec_nullable(struct codec *codec, const char *key, uint8_t *has_value)
{
    if (!codec->tree && !*has_value) {
        put_key(codec, key);
        put(codec, "null", 4);
    }
    return codec_optional(codec, key, has_value);
}

bool codec_is_object(struct codec *codec, const char *key)
{
    const struct json_node *node = find(codec, key);
    return node && node->type == NODE_OBJECT;
}

static const struct json_node *enter(struct codec *codec, const char *key, uint8_t type)
{
    struct codec_level level = {.key = key, .closer = type == NODE_OBJECT ? '}' : ']'};
    if (codec->tree) {
        level.node = expect(codec, key, type);
        level.next_item = level.node + 1;
    } else {
        put_key(codec, key);
        put_char(codec, type == NODE_OBJECT ? '{' : '[');
    }
    codec->levels[++codec->depth] = level;
    return level.node;
}

void codec_object(struct codec *codec, const char *key)
{
    enter(codec, key, NODE_OBJECT);
}

const char *codec_variant(struct codec *codec, const char *key, uint8_t *tag,
                          const char *const *names)
{
    const struct json_node *node = enter(codec, key, NODE_OBJECT);
    if (node && node->len != 1)
        codec_fault(codec, NULL, "must have exactly one key, not %" PRIu32, node->len);
    if (node)
        *tag = index_of(codec, NULL, node[1].key, node[1].key_len, names);
    return names[*tag];
}

void codec_array(struct codec *codec, const char *key, uint32_t *count)
{
    const struct json_node *node = enter(codec, key, NODE_ARRAY);
    if (node)
        *count = node->len;
}

void codec_end(struct codec *codec)
{
    if (!codec->tree)
        put_char(codec, codec->levels[codec->depth].closer);
    codec->depth--;
}

const void *codec_list(struct codec *codec, const char *key, const void *items, uint32_t *count,
                       size_t item_bytes, void (*item)(struct codec *, void *))
{
    if (codec->tree ? !find(codec, key) : !*count)
        return items;
    codec_array(codec, key, count);
    char *first = codec->tree ? allocate(codec, *count * item_bytes) : (char *)items;
    for (uint32_t i = 0; i < *count; i++)
        item(codec, first + i * item_bytes);
    codec_end(codec);
    return first;
}
