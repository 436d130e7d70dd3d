/* read_any TRACE: fetches every value of each event's body, and prints how many were traced. */
#include <stdio.h>
#include <tsdlc/read.h>

static uint64_t sum_of(struct tsdlc_value value)
{
    uint64_t sum = 0;
    size_t len_bytes;
    switch (value.shape->kind) {
    case TSDLC_TEXT:
        tsdlc_value_text(value, &len_bytes);
        return len_bytes;
    case TSDLC_ARRAY:
        for (uint64_t i = 0; i < tsdlc_value_count(value); i++)
            sum += sum_of(tsdlc_value_element(value, i));
        return sum;
    case TSDLC_STRUCT:
        for (uint32_t i = 0; i < value.shape->member_count; i++)
            sum += sum_of(tsdlc_value_member(value, i));
        return sum;
    case TSDLC_VARIANT:
        return sum_of(tsdlc_value_option(value));
    default:
        return tsdlc_value_unsigned(value);
    }
}

int main(int argc, char **argv)
{
    struct tsdlc_error error;
    const struct tsdlc_record *record;
    struct tsdlc_reader *reader =
        tsdlc_reader_open((const char *const *)argv + 1, (size_t)argc - 1, NULL, &error);
    unsigned long count = 0;
    uint64_t sum = 0;
    for (; reader && tsdlc_reader_next(reader, &record, &error) > 0; count++)
        for (enum tsdlc_part part = TSDLC_STREAM_CONTEXT; part < TSDLC_PART_COUNT; part++)
            if (record->event->parts[part])
                sum += sum_of(tsdlc_reader_part(reader, part));
    /* LTTng-UST drops events even when it blocks, if a thread is preempted inside one. */
    count += reader ? (unsigned long)tsdlc_reader_lost_events(reader) : 0;
    tsdlc_reader_close(reader);
    printf("%lu\n", count);
    return sum == 0;
}
