#include "runtime/posix/text.h"

#include "runtime/posix/guard.h"

#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool tsdlc_block_reserve(struct tsdlc_block *block, size_t len_bytes)
{
    if (len_bytes <= block->len_bytes)
        return true;
    len_bytes = len_bytes < 2048 ? 4096 : len_bytes * 2;
    void *bytes = mmap(NULL, len_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    if (block->bytes)
        memcpy(bytes, block->bytes, block->len_bytes);
    tsdlc_block_free(block);
    *block = (struct tsdlc_block){bytes, len_bytes};
    return true;
}

void tsdlc_block_free(struct tsdlc_block *block)
{
    if (block->bytes)
        munmap(block->bytes, block->len_bytes);
    *block = (struct tsdlc_block){0};
}

/* `end` is one past the room for the digits and a NUL. */
static const char *decimal(char *end, unsigned long long value)
{
    *--end = '\0';
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

static size_t format_list(char *text, size_t size_bytes, const char *format, va_list arguments)
{
    size_t len = 0;
    while (*format) {
        char digits[21] = {*format};
        const char *piece = digits;
        if (*format++ == '%') {
            piece = *format == 's'
                        ? va_arg(arguments, const char *)
                        : decimal(digits + sizeof digits, va_arg(arguments, unsigned long long));
            format += *format == 's' ? strlen("s") : strlen("llu");
        }
        while (*piece && len + 1 < size_bytes)
            text[len++] = *piece++;
    }
    text[len] = '\0';
    return len;
}

size_t tsdlc_format(char *text, size_t size_bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t len = format_list(text, size_bytes, format, arguments);
    va_end(arguments);
    return len;
}

void tsdlc_say(int error, const char *format, ...)
{
    enum {
        CAUSE_BYTES = 64
    };
    char line[512];
    size_t len = tsdlc_format(line, sizeof line, "tsdlc: ");
    va_list arguments;
    va_start(arguments, format);
    len += format_list(line + len, sizeof line - len - CAUSE_BYTES, format, arguments);
    va_end(arguments);
    /* Unlike strerror, this takes no lock to translate its text. */
    const char *cause = error ? strerrordesc_np(error) : NULL;
    if (cause)
        len += tsdlc_format(line + len, CAUSE_BYTES, ": %s", cause);
    line[len++] = '\n';
    if (write(STDERR_FILENO, line, len) < 0)
        tsdlc_guard_absorb_signal();
}
