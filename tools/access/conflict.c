#include "tools/access/conflict.h"

#include <string.h>

static struct resource_key key_of_open_file(uint16_t form, struct access_open_file file)
{
    return (struct resource_key){.form = form, .task = file.creator, .first = file.sequence};
}

static struct resource_key key_of_owner(struct access_owner owner, uint64_t within)
{
    return (struct resource_key){
        .task = owner.creator, .first = owner.generation, .second = within};
}

static struct resource_key key_of_futex(const struct access_futex *futex)
{
    struct resource_key key;
    if (futex->home == ACCESS_home_mm)
        key = key_of_owner(futex->in.mm, 0);
    else if (futex->home == ACCESS_home_anonymous)
        key = key_of_owner(futex->in.anonymous.origin, futex->in.anonymous.sequence);
    else if (futex->home == ACCESS_home_file)
        key = (struct resource_key){.first = futex->in.file.device, .second = futex->in.file.inode};
    else
        key = key_of_open_file(0, futex->in.open_file);
    key.form = futex->home;
    key.third = futex->offset;
    return key;
}

static struct resource_key key_of_timer(const struct access_timer *timer)
{
    if (timer->kind == ACCESS_timer_kind_fd)
        return key_of_open_file(timer->kind, timer->open_file);
    return (struct resource_key){
        .form = timer->kind, .task = timer->process, .first = (uint64_t)timer->id};
}

static struct resource_key key_of_channel_end(const struct access_channel *channel)
{
    struct resource_key key = key_of_open_file(ACCESS_channel_id_inode + 1, channel->open_file);
    key.resource = ACCESS_resource_channel;
    return key;
}

static struct resource_key key_of_channel(const struct access_channel *channel)
{
    if (!channel->has_id)
        return key_of_channel_end(channel);
    if (channel->id == ACCESS_channel_id_pair)
        return key_of_open_file(channel->id, channel->pair);
    return (struct resource_key){.form = channel->id, .first = channel->inode};
}

/* A path stands for itself by its length and digest. */
static struct resource_key key_of_path(const char *path)
{
    size_t len_bytes = strlen(path);
    return (struct resource_key){.first = access_digest(DIGEST_SEED, path, len_bytes),
                                 .second = len_bytes};
}

static struct resource_key key_of(const struct access_touch *touch)
{
    switch (touch->resource) {
    case ACCESS_resource_fd:
        return key_of_owner(touch->on.fd.files, (uint64_t)touch->on.fd.fd);
    case ACCESS_resource_open_file:
        return key_of_open_file(0, touch->on.open_file);
    case ACCESS_resource_file_contents:
        return (struct resource_key){.first = touch->on.file_contents.inode};
    case ACCESS_resource_channel:
        return key_of_channel(&touch->on.channel);
    case ACCESS_resource_futex:
        return key_of_futex(&touch->on.futex);
    case ACCESS_resource_memory:
        return key_of_owner(touch->on.memory.mm, 0);
    case ACCESS_resource_timer:
        return key_of_timer(&touch->on.timer);
    case ACCESS_resource_lifetime:
        return (struct resource_key){.form = touch->on.lifetime.task,
                                     .task = touch->on.lifetime.id};
    default:
        return key_of_path(touch->on.entry.path);
    }
}

static bool is_exclusive(const struct access_touch *touch)
{
    switch (touch->op) {
    case ACCESS_op_use:
    case ACCESS_op_wait:
    case ACCESS_op_syscall_read:
    case ACCESS_op_get:
        return false;
    case ACCESS_op_read: /* elsewhere a read moves a cursor or consumes what it reads */
        return touch->resource != ACCESS_resource_file_contents &&
               touch->resource != ACCESS_resource_entry;
    default:
        return true;
    }
}

struct footprint access_footprint(const struct access_touch *touch)
{
    struct footprint footprint = {
        .keys = {key_of(touch)}, .key_count = 1, .is_exclusive = is_exclusive(touch)};
    footprint.keys[0].resource = touch->resource;
    if (touch->resource == ACCESS_resource_channel && touch->on.channel.has_id)
        footprint.keys[footprint.key_count++] = key_of_channel_end(&touch->on.channel);
    else if (touch->resource == ACCESS_resource_memory)
        footprint.range = &touch->on.memory.range;
    else if (touch->resource == ACCESS_resource_file_contents && touch->on.file_contents.has_range)
        footprint.range = &touch->on.file_contents.range;
    return footprint;
}

bool access_conflict(const struct access_touch *a, const struct access_touch *b)
{
    if (a->resource != b->resource || !(is_exclusive(a) || is_exclusive(b)))
        return false;
    struct footprint one = access_footprint(a), other = access_footprint(b);
    for (unsigned i = 0; i < one.key_count; i++)
        for (unsigned j = 0; j < other.key_count; j++)
            if (memcmp(&one.keys[i], &other.keys[j], sizeof one.keys[i]) == 0)
                return access_ranges_overlap(one.range, other.range);
    return false;
}
