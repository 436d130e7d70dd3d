#include "tools/access/model.h"

#include <jansson.h>

const char *const access_resource_names[] = {"fd",    "open_file", "file_contents", "channel",
                                             "futex", "memory",    "timer",         "lifetime",
                                             "entry", NULL};

const char *const access_op_names[] = {"use",
                                       "close",
                                       "open",
                                       "dup",
                                       "read",
                                       "write",
                                       "seek",
                                       "shutdown",
                                       "wait",
                                       "wake",
                                       "requeue_target",
                                       "modify_wake",
                                       "lock",
                                       "unlock",
                                       "map",
                                       "unmap",
                                       "protect",
                                       "advise",
                                       "brk",
                                       "syscall_read",
                                       "syscall_write",
                                       "create",
                                       "set",
                                       "get",
                                       "delete",
                                       "exit",
                                       "exec",
                                       "signal",
                                       "remove",
                                       NULL};

const char *const access_channel_names[] = {
    "pipe",    "fifo", "stream_socket", "datagram_socket", "seqpacket_socket", "socket",
    "eventfd", NULL};

uint64_t access_last_event(const struct access_record *record)
{
    switch (record->kind) {
    case RECORD_SYSCALL:
        return record->syscall.has_post ? record->syscall.post : record->syscall.pre;
    case RECORD_SIGNAL:
        return record->signal.at;
    case RECORD_EDGE:
        return record->edge.to.at;
    default:
        return record->watch_hit.after;
    }
}

bool access_op_is_valid(uint8_t resource, uint8_t op)
{
#define OP(name) (UINT32_C(1) << ACCESS_op_##name)
    static const uint32_t valid[] = {
        [ACCESS_resource_fd] = OP(use) | OP(close) | OP(open) | OP(dup),
        [ACCESS_resource_open_file] = OP(read) | OP(write) | OP(seek),
        [ACCESS_resource_file_contents] = OP(read) | OP(write),
        [ACCESS_resource_channel] = OP(read) | OP(write) | OP(shutdown) | OP(close),
        [ACCESS_resource_futex] =
            OP(wait) | OP(wake) | OP(requeue_target) | OP(modify_wake) | OP(lock) | OP(unlock),
        [ACCESS_resource_memory] = OP(map) | OP(unmap) | OP(protect) | OP(advise) | OP(brk) |
                                   OP(syscall_read) | OP(syscall_write),
        [ACCESS_resource_timer] = OP(create) | OP(set) | OP(get) | OP(delete) | OP(read),
        [ACCESS_resource_lifetime] = OP(create) | OP(exit) | OP(exec) | OP(wait) | OP(signal),
        [ACCESS_resource_entry] = OP(read) | OP(write) | OP(create) | OP(remove),
    };
#undef OP
    return resource < COUNT_OF(valid) && op <= ACCESS_op_remove && (valid[resource] >> op & 1);
}

uint64_t access_digest(uint64_t digest, const void *bytes, size_t len_bytes)
{
    for (size_t i = 0; i < len_bytes; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

bool access_is_utf8(const char *text, size_t len_bytes)
{
    json_t *checked = json_stringn(text, len_bytes);
    json_decref(checked);
    return checked != NULL;
}
