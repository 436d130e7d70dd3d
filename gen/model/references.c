/* Binds the lengths of sequences and the tags of variants to fields (section 7.3.2).
 *
 * A relative path is tried in the structs that are open where it is written, then in those that
 * are open wherever its type is used, and last in the event's earlier scopes. An absolute path
 * waits until its type is part of a scope. Binding a shared type makes a copy, which all uses with
 * the same slots share in turn. */
#include "gen/model/checker.h"

#include <string.h>

static const char *const prefixes[TSDLC_SCOPE_COUNT] = {
    "trace.packet.header.",  "stream.packet.context.", "stream.event.header.",
    "stream.event.context.", "event.context.",         "event.fields.",
};

/* `type` is NULL while nothing has been found. */
struct target {
    const struct tsdlc_type *type;
    struct tsdlc_span span;
    uint32_t slot;
    const char *prefix; /* of the scope that an implicit lookup found it in, else "" */
};

/* One for each spelling. It names fields as they are declared, underscores included. */
struct path {
    enum tsdlc_scope scope; /* TSDLC_SCOPE_COUNT if it is relative */
    const char **names;
    uint32_t name_count;
    uint64_t stamp;
    struct target target; /* for the use that is being bound */
};

struct tsdlc_reference {
    struct tsdlc_expression *expression;
    struct path *path;
    bool is_tag;
    bool is_reported;
    const char *prefix; /* common to all its targets, else ""; NULL until it is first bound */
};

static enum tsdlc_scope scope_of(const char *text)
{
    enum tsdlc_scope scope = 0;
    while (scope < TSDLC_SCOPE_COUNT &&
           strncmp(text, prefixes[scope], strlen(prefixes[scope])) != 0)
        scope++;
    return scope;
}

const char *tsdlc_path_in_scope(const char *reference)
{
    enum tsdlc_scope scope = scope_of(reference);
    return scope < TSDLC_SCOPE_COUNT ? reference + strlen(prefixes[scope]) : reference;
}

static struct path *intern_path(struct tsdlc_checker *checker, const char *text)
{
    void **place = tsdlc_map_at_name(checker->arena, &checker->paths, text);
    if (*place)
        return *place;
    struct path *path = *place = TSDLC_NEW(checker->arena, struct path);
    path->scope = scope_of(text);
    text = tsdlc_path_in_scope(text);
    while (*text) {
        size_t len_bytes = strcspn(text, ".");
        *TSDLC_APPEND(checker->arena, path->names, path->name_count) =
            tsdlc_arena_text(checker->arena, text, len_bytes);
        text += len_bytes + (text[len_bytes] == '.');
    }
    return path;
}

static int64_t find_field(const struct tsdlc_type *type, const struct path *path, uint32_t depth)
{
    return type && depth < path->name_count ? tsdlc_field_index(type, path->names[depth]) : -1;
}

/* Reports what is wrong with a reference, once, and gives a target of which no more is said. */
static struct target refuse(struct tsdlc_checker *checker, struct tsdlc_reference *reference,
                            const char *problem, const struct tsdlc_field *field)
{
    if (!reference->is_reported) {
        TSDLC_REPORT(checker, REFERENCE, reference->expression->span, "%s '%.80s' %s",
                     reference->is_tag ? "variant tag" : "sequence length",
                     reference->expression->text, problem);
        if (field)
            TSDLC_NOTE(checker, field->span, "'%.80s' is declared here", field->declared_name);
    }
    reference->is_reported = true;
    return (struct target){.type = checker->broken, .prefix = ""};
}

static uint32_t own_slot(struct tsdlc_checker *checker, const struct tsdlc_draft *owner,
                         struct tsdlc_field *field)
{
    uint32_t count = field->slot_count;
    if (count == 0 || field->slots[count - 1] < owner->first_own_slot) {
        uint32_t *slots = TSDLC_NEW_ARRAY(checker->arena, uint32_t, count + 1);
        for (uint32_t i = 0; i < count; i++)
            slots[i] = field->slots[i];
        slots[count] = checker->model->slot_count++;
        field->slots = slots;
        field->slot_count++;
    }
    return field->slots[field->slot_count - 1];
}

/* Follows a path from the field of `owner` that its name at `depth` has found. Each struct on the
 * way is made the owner's own, so that no other use of it stores in the slot. */
static struct target follow(struct tsdlc_checker *checker, struct tsdlc_reference *reference,
                            struct tsdlc_draft *owner, int64_t index, uint32_t depth)
{
    struct tsdlc_field *field = &owner->fields[index];
    while (++depth < reference->path->name_count && !tsdlc_draft_of(field->type)->is_broken) {
        if (field->type->kind != TSDLC_TYPE_STRUCT)
            return refuse(checker, reference, "leads into a field that is not a struct", field);
        index = find_field(field->type, reference->path, depth);
        if (index < 0)
            return refuse(checker, reference, "names a member that its struct lacks", field);
        owner = tsdlc_own_type(checker, &field->type);
        field = &owner->fields[index];
    }
    return (struct target){field->type, field->span, own_slot(checker, owner, field), ""};
}

static struct target find_in_open_structs(struct tsdlc_checker *checker,
                                          struct tsdlc_reference *reference)
{
    if (reference->path->scope < TSDLC_SCOPE_COUNT)
        return (struct target){0};
    for (const struct tsdlc_lexical_scope *scope = checker->scope; scope; scope = scope->parent) {
        if (!scope->open || scope->open->type.kind != TSDLC_TYPE_STRUCT)
            continue;
        int64_t index = find_field(&scope->open->type, reference->path, 0);
        if (index >= 0)
            return follow(checker, reference, scope->open, index, 0);
    }
    return (struct target){0};
}

static bool check_target(struct tsdlc_checker *checker, struct tsdlc_draft *draft,
                         const struct tsdlc_type *type)
{
    const struct tsdlc_expression *path = draft->reference->expression;
    if (!draft->reference->is_tag) {
        if (tsdlc_is_plain_integer(type) && !type->is_signed)
            return true;
        TSDLC_REPORT(checker, SEQUENCE_LENGTH, path->span,
                     "sequence length '%.80s' must be an unsigned integer, but is %s", path->text,
                     tsdlc_describe_type(type));
    } else if (!type->label_count) {
        TSDLC_REPORT(checker, VARIANT_TAG, path->span,
                     "variant tag '%.80s' must be an enumeration, but is %s", path->text,
                     tsdlc_describe_type(type));
    } else if (!tsdlc_set_choices(checker, draft, type)) {
        TSDLC_REPORT(checker, VARIANT_TAG, path->span,
                     "no label of '%.80s' is the name of one of this variant's options",
                     path->text);
    } else {
        return true;
    }
    return false;
}

static void attach(struct tsdlc_checker *checker, struct tsdlc_draft *draft, struct target target)
{
    struct tsdlc_reference *reference = draft->reference;
    if (!reference->is_reported && !tsdlc_draft_of(target.type)->is_broken &&
        !check_target(checker, draft, target.type)) {
        TSDLC_NOTE(checker, target.span, "the field is declared here");
        reference->is_reported = true;
    }
    bool agrees = !reference->prefix || reference->prefix == target.prefix;
    reference->prefix = agrees ? target.prefix : "";
    draft->type.slot = target.slot;
    draft->reference = NULL;
}

void tsdlc_refer(struct tsdlc_checker *checker, struct tsdlc_draft *draft,
                 struct tsdlc_expression *path)
{
    struct tsdlc_reference *reference = TSDLC_NEW(checker->arena, struct tsdlc_reference);
    *TSDLC_APPEND(checker->arena, checker->references, checker->reference_count) = reference;
    reference->expression = path;
    reference->path = intern_path(checker, path->text);
    reference->is_tag = draft->type.kind == TSDLC_TYPE_VARIANT;
    draft->reference = reference;
    draft->type.reference = path->text;
    struct target target = find_in_open_structs(checker, reference);
    if (target.type)
        attach(checker, draft, target);
}

static void add_unbound(struct tsdlc_checker *checker, struct tsdlc_draft *draft,
                        struct tsdlc_reference *const *references, uint32_t count)
{
    tsdlc_spend(checker, count, draft->type.span);
    for (uint32_t i = 0; i < count; i++) {
        if (references[i]->path->stamp != checker->stamp)
            *TSDLC_APPEND(checker->arena, draft->unbound, draft->unbound_count) = references[i];
        references[i]->path->stamp = checker->stamp;
    }
}

void tsdlc_collect_unbound(struct tsdlc_checker *checker, struct tsdlc_draft *draft)
{
    checker->stamp++;
    draft->unbound_count = 0;
    add_unbound(checker, draft, &draft->reference, draft->reference != NULL);
    uint32_t part_count = draft->type.element ? 1 : draft->type.field_count;
    tsdlc_spend(checker, part_count, draft->type.span);
    for (uint32_t i = 0; i < part_count; i++) {
        const struct tsdlc_draft *part =
            tsdlc_draft_of(draft->type.element ? draft->type.element : draft->fields[i].type);
        if (part->unbound_count)
            add_unbound(checker, draft, part->unbound, part->unbound_count);
    }
}

/* Where the copy of `draft` for the paths' present targets is kept; NULL if they have none. */
static void **find_bound_copy(struct tsdlc_checker *checker, const struct tsdlc_draft *draft)
{
    if (draft->unbound_count == 0)
        return NULL;
    tsdlc_spend(checker, draft->unbound_count, draft->type.span);
    uint32_t *key = TSDLC_NEW_ARRAY(checker->arena, uint32_t, draft->unbound_count + 1);
    bool has_target = false;
    for (uint32_t i = 0; i < draft->unbound_count; i++) {
        const struct target *target = &draft->unbound[i]->path->target;
        key[i] = !target->type ? 0 : target->type == checker->broken ? 1 : target->slot + 2;
        has_target |= target->type != NULL;
    }
    key[draft->unbound_count] = draft->type.index;
    return has_target ? tsdlc_map_at(checker->arena, &checker->bound_types, key,
                                     (draft->unbound_count + 1) * sizeof *key)
                      : NULL;
}

/* Gives the type with each path bound to its present target. */
static const struct tsdlc_type *substitute(struct tsdlc_checker *checker,
                                           const struct tsdlc_type *type)
{
    void **known = find_bound_copy(checker, tsdlc_draft_of(type));
    if (!known)
        return type;
    if (*known)
        return *known;
    struct tsdlc_draft *copy = tsdlc_copy_type(checker, type);
    tsdlc_copy_fields(checker, copy);
    if (type->element)
        copy->type.element = substitute(checker, type->element);
    for (uint32_t i = 0; i < type->field_count; i++)
        copy->fields[i].type = substitute(checker, type->fields[i].type);
    if (copy->reference && copy->reference->path->target.type)
        attach(checker, copy, copy->reference->path->target);
    tsdlc_collect_unbound(checker, copy);
    return *known = copy;
}

const struct tsdlc_type *tsdlc_bind_here(struct tsdlc_checker *checker,
                                         const struct tsdlc_type *type)
{
    const struct tsdlc_draft *draft = tsdlc_draft_of(type);
    for (uint32_t i = 0; i < draft->unbound_count; i++)
        draft->unbound[i]->path->target = find_in_open_structs(checker, draft->unbound[i]);
    return substitute(checker, type);
}

/* A path into its own scope must lead to an earlier field, so such a scope is bound a field at a
 * time. A step is the field being bound in one of the structs and variants around it. */
struct step {
    struct tsdlc_draft *owner;
    uint32_t index;
    struct step *inner;
};

struct walk {
    struct tsdlc_checker *checker;
    const struct tsdlc_type **const *roots;
    enum tsdlc_scope scope;
    struct step *first;
};

/* Gives no target if the path leads into the very field that is being bound. */
static struct target find_in_own_scope(const struct walk *walk, struct tsdlc_reference *reference)
{
    uint32_t depth = 0;
    for (const struct step *step = walk->first; step; step = step->inner, depth++) {
        int64_t index = find_field(&step->owner->type, reference->path, depth);
        if (index < 0)
            return refuse(walk->checker, reference, "is not the name of an earlier field", NULL);
        const struct tsdlc_field *field = &step->owner->fields[index];
        if (index != step->index && step->owner->type.kind == TSDLC_TYPE_VARIANT)
            return refuse(walk->checker, reference, "is in another option of the variant", field);
        if (index < step->index)
            return follow(walk->checker, reference, step->owner, index, depth);
        if (index > step->index || depth + 1 == reference->path->name_count)
            return refuse(walk->checker, reference, "must be declared before it is used", field);
    }
    return (struct target){0};
}

static struct target find_in_scopes(const struct walk *walk, struct tsdlc_reference *reference)
{
    const struct path *path = reference->path;
    bool is_relative = path->scope == TSDLC_SCOPE_COUNT;
    for (enum tsdlc_scope scope = walk->scope; scope-- > 0;) {
        if (!is_relative && scope != path->scope)
            continue;
        const struct tsdlc_type **root = walk->roots[scope];
        if (*root == walk->checker->broken)
            return (struct target){.type = *root, .prefix = ""};
        int64_t index = find_field(*root, path, 0);
        if (index < 0)
            continue;
        struct target target =
            follow(walk->checker, reference, tsdlc_own_type(walk->checker, root), index, 0);
        target.prefix = is_relative ? prefixes[scope] : "";
        return target;
    }
    if (is_relative || path->scope == walk->scope)
        return find_in_own_scope(walk, reference);
    return refuse(walk->checker, reference,
                  path->scope > walk->scope ? "is in a scope that comes after this one"
                                            : "is not the name of a field of that scope",
                  NULL);
}

/* Binds the type at `holder`, which is the field of `outer`, or the scope if that is NULL. */
static void bind_field(struct walk *walk, struct step *outer, const struct tsdlc_type **holder)
{
    const struct tsdlc_draft *draft = tsdlc_draft_of(*holder);
    for (uint32_t i = 0; i < draft->unbound_count; i++)
        draft->unbound[i]->path->target = find_in_scopes(walk, draft->unbound[i]);
    *holder = substitute(walk->checker, *holder);
    if (tsdlc_draft_of(*holder)->unbound_count == 0)
        return;

    struct step step = {0};
    do {
        step.owner = tsdlc_own_type(walk->checker, holder);
        if (step.owner->reference)
            refuse(walk->checker, step.owner->reference, "must be declared before it is used",
                   NULL);
        step.owner->unbound_count = 0;
        holder = &step.owner->type.element;
    } while (*holder);
    struct step **link = outer ? &outer->inner : &walk->first;
    *link = &step;
    for (; step.index < step.owner->type.field_count; step.index++)
        bind_field(walk, &step, &step.owner->fields[step.index].type);
    *link = NULL;
}

void tsdlc_bind_scope(struct tsdlc_checker *checker, const struct tsdlc_type **const *roots,
                      enum tsdlc_scope scope)
{
    struct walk walk = {checker, roots, scope, NULL};
    bind_field(&walk, NULL, roots[scope]);
}

/* Also spells out the scope of each implicit lookup, which not every reader would make. */
void tsdlc_finish_references(struct tsdlc_checker *checker)
{
    for (uint32_t i = 0; i < checker->reference_count; i++) {
        struct tsdlc_reference *reference = checker->references[i];
        struct tsdlc_expression *path = reference->expression;
        if (!reference->prefix && reference->path->scope == TSDLC_SCOPE_COUNT)
            refuse(checker, reference, "is not the name of an earlier field", NULL);
        else if (reference->prefix && *reference->prefix)
            path->text = tsdlc_arena_format(checker->arena, "%s%s", reference->prefix, path->text);
    }
}
