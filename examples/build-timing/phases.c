/* A program that times its own phases.
 *
 *     cc phases.c $(pkg-config --cflags --libs tsdlc-snippet) && ./a.out
 *     tsdlc collect --report
 */
#include <stdio.h>
#include <stdlib.h>
#include <tsdlc/snippet.h>

#define OUTPUT "sorted.bin"

static uint32_t numbers[1 << 19];
static const size_t count = sizeof numbers / sizeof *numbers;

static int fill_numbers(void)
{
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i * 2654435761U;
    return 0;
}

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static int sort_numbers(void)
{
    qsort(numbers, count, sizeof *numbers, ascending);
    return 0;
}

static int write_numbers(void)
{
    FILE *file = fopen(OUTPUT, "wb");
    if (!file)
        return 1;
    size_t written = fwrite(numbers, sizeof *numbers, count, file);
    return fclose(file) != 0 || written != count;
}

static int run_phase(const char *name, int (*phase)(void), const char *output)
{
    const char *outputs[] = {output, NULL};
    struct tsdlc_snippet *snippet =
        tsdlc_snippet_begin(&(struct tsdlc_snippet_step){.command = name, .outputs = outputs});
    int result = phase();
    struct tsdlc_snippet_error error;
    if (tsdlc_snippet_end(snippet, result, &error) != 0)
        fprintf(stderr, "timing %s: %s\n", name, error.message);
    return result;
}

int main(void)
{
    return run_phase("fill", fill_numbers, NULL) || run_phase("sort", sort_numbers, NULL) ||
           run_phase("write", write_numbers, OUTPUT);
}
