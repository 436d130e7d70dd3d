/* Where the value of each field goes. */
#include "gen/emit/c_types.h"
#include "gen/emit/reading.h"
#include "gen/emit/spelling.h"

struct read_root read_target(struct reading *reading, const struct tsdlc_node *node,
                             struct read_root root)
{
    if (!node->parent)
        return root;
    const char *parent = read_target(reading, node->parent, root).to;
    return (struct read_root){
        .to = node->field->name ? c_access(reading->emitter, parent, node->field) : NULL,
        .field = node->field};
}

struct read_root element_target(struct reading *reading, const struct tsdlc_type *type,
                                const char *items, const char *index)
{
    const bool is_row = tsdlc_is_c_row(type->element);
    return (struct read_root){
        .to = FILL(reading->emitter, is_row ? T_row : T_element, "array", items, "index", index,
                   "length",
                   flat_length_expression(reading->emitter, &reading->slots, type->element)),
        .is_row = is_row};
}

const char *items_type(struct emitter *emitter, const struct tsdlc_type *type)
{
    const struct tsdlc_type *item = tsdlc_innermost_element(type);
    return c_declaration(emitter->arena, tsdlc_is_wide(item) ? "uint8_t" : c_type(emitter, item),
                         "*");
}

const char *open_items(struct reading *reading, struct read_root target)
{
    reading->depth++;
    return target.is_row ? target.to : FORMAT(reading->emitter, "items%u", reading->depth);
}

void close_items(struct reading *reading, struct text *out, const struct tsdlc_type *type,
                 struct read_root target, const char *body)
{
    struct emitter *emitter = reading->emitter;
    const char *items = FORMAT(emitter, "items%u", reading->depth--);
    if (target.is_row)
        text_join(emitter->arena, out, "\n", body);
    else
        PUT(emitter, out, T_with_items, "declaration",
            c_declaration(emitter->arena, items_type(emitter, type), items), "items", items,
            "count", flat_length_expression(emitter, &reading->slots, type), "to", target.to,
            "body", body);
}
