#include "tools/access/store/input.h"

#include "tools/access/store/ctf.h"
#include "tools/cli/command.h"
#include "tools/cli/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PROGRESS_RECORDS = 8192
};

bool access_input_open(struct access_input *input, const char *path)
{
    struct stat status;
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) != 0)
        return !cli_error("cannot open %s: %s", path, strerror(errno));
    *input =
        (struct access_input){.path = path, .lines.fd = fd, .size_bytes = (uint64_t)status.st_size};
    if (!S_ISDIR(status.st_mode))
        return true;
    close(fd);
    input->ctf = access_ctf_open(path);
    return input->ctf != NULL;
}

void access_input_close(struct access_input *input)
{
    if (!input->is_quiet)
        cli_progress_clear();
    if (input->ctf) {
        access_ctf_close(input->ctf);
    } else {
        close(input->lines.fd);
        lines_free(&input->lines);
    }
}

uint64_t access_input_place(const struct access_input *input)
{
    return input->ctf ? input->record_count : input->lines.line_number;
}

void access_input_report(const struct access_input *input, uint64_t place, const char *severity,
                         const char *format, ...)
{
    va_list arguments;
    if (!input->is_quiet)
        cli_progress_clear();
    flockfile(stderr);
    fprintf(stderr, "%s:%s%" PRIu64 ": %s: ", input->path, input->ctf ? " record " : "", place,
            severity);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

static int refuse(const struct access_input *input, const char *problem)
{
    access_input_report(input, access_input_place(input), "error", "%s", problem);
    return -1;
}

static int check_header(const struct access_input *input, const struct access_header *header)
{
    if (strcmp(header->format, ACCESS_FORMAT) != 0 || header->version != ACCESS_VERSION) {
        access_input_report(input, access_input_place(input), "error",
                            "unsupported format \"%.60s\" version %" PRIu32
                            ": only \"" ACCESS_FORMAT "\" version %d is read",
                            header->format, header->version, ACCESS_VERSION);
        return -1;
    }
    if (header->has_recorder && header->recorder > ACCESS_RECORDER_VERSION)
        return refuse(input, "unsupported: a later release of tsdlc recorded this trace");
    return 1;
}

static int check_position(struct access_input *input, const struct access_record *record)
{
    bool is_first = input->record_count == 1, is_header = record->kind == RECORD_HEADER;
    if (input->has_end)
        return refuse(input, "misplaced record: nothing may follow the end record");
    if (is_first && !is_header)
        return refuse(input, "missing header: the first record must be one");
    if (!is_first && is_header)
        return refuse(input, "misplaced header: a trace has only one");
    input->has_end = record->kind == RECORD_END;
    return is_header ? check_header(input, &record->header) : 1;
}

static void show_progress(const struct access_input *input)
{
    off_t offset = input->ctf ? -1 : lseek(input->lines.fd, 0, SEEK_CUR);
    if (offset < 0)
        cli_progress("reading records", input->record_count, 0);
    else
        cli_progress("reading", (uint64_t)offset, input->size_bytes);
}

int access_input_next(struct access_input *input, struct access_record *record)
{
    const char *problem;
    int status = input->ctf ? access_ctf_next(input->ctf, record, &problem)
                            : lines_next(&input->lines, record, &problem);
    if (status == 0 && input->record_count > 0)
        return 0;
    if (++input->record_count % PROGRESS_RECORDS == 0 && !input->is_quiet)
        show_progress(input);
    if (status <= 0)
        return refuse(input, status ? problem : "empty trace: it has no record at all");
    return check_position(input, record);
}

bool access_input_is_whole(const struct access_input *input)
{
    if (!input->has_end)
        access_input_report(
            input, access_input_place(input), "warning",
            "incomplete trace: it has no end record, so it was cut short or capped");
    return input->has_end;
}
