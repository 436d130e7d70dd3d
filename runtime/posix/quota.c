/* The cap on a trace's size: its oldest finished files make room for new bytes. */
#include "runtime/posix/output.h"

#include <string.h>

struct finished_file {
    uint32_t number, file_index;
    uint64_t len_bytes;
};

void tsdlc_quota_take(struct tsdlc_trace *trace, uint64_t len_bytes)
{
    struct tsdlc_quota *quota = &trace->quota;
    if (!tsdlc_settings.max_bytes)
        return;
    tsdlc_lock(&quota->lock);
    struct finished_file *files = quota->files.bytes;
    quota->used_bytes += len_bytes;
    while (quota->used_bytes > tsdlc_settings.max_bytes && quota->file_count) {
        char name[TSDLC_NAME_BYTES], side_name[TSDLC_NAME_BYTES];
        tsdlc_stream_names(files->number, files->file_index, name, side_name);
        tsdlc_file_remove(trace, name);
        tsdlc_file_remove(trace, side_name);
        quota->used_bytes -= files->len_bytes;
        memmove(files, files + 1, --quota->file_count * sizeof *files);
    }
    tsdlc_unlock(&quota->lock);
}

void tsdlc_quota_give_back(struct tsdlc_trace *trace, uint64_t len_bytes)
{
    tsdlc_quota_take(trace, -len_bytes);
}

void tsdlc_quota_add_file(struct tsdlc_trace *trace, uint32_t number, uint32_t file_index,
                          uint64_t len_bytes)
{
    struct tsdlc_quota *quota = &trace->quota;
    if (!tsdlc_settings.max_bytes)
        return;
    tsdlc_lock(&quota->lock);
    if (tsdlc_block_reserve(&quota->files, (quota->file_count + 1) * sizeof(struct finished_file)))
        ((struct finished_file *)quota->files.bytes)[quota->file_count++] =
            (struct finished_file){number, file_index, len_bytes};
    tsdlc_unlock(&quota->lock);
}
