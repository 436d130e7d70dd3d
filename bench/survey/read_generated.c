/* read_generated TRACE: decodes each event into its struct, and prints how many there are. */
#include "survey_reader.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct tsdlc_error error;
    struct survey_event event;
    struct survey_reader *reader = argc == 2 ? survey_reader_open(argv[1], &error) : NULL;
    unsigned long count = 0;
    while (reader && survey_reader_next(reader, &event, &error) > 0)
        count += event.kind != SURVEY_UNKNOWN_EVENT;
    survey_reader_close(reader);
    printf("%lu\n", count);
    return 0;
}
