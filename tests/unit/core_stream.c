/* The core under a layout that is small enough to work out by hand. Each number is a byte:
 *
 *     packet   content_size and packet_size in bits, timestamp_begin, timestamp_end, discarded
 *     event    the low 4 bits of its time, then a string
 */
#include "tests/harness/unit.h"
#include "tsdlc/fields.h"

#include <string.h>

/* Sets a packet's header off from its events. */
#define THEN
#define ASSERT_SENT(text)                             \
    CU_ASSERT(board.sent_bytes == sizeof(text) - 1 && \
              memcmp(board.sent, text, board.sent_bytes) == 0)

static struct tsdlc_stream stream;
static struct board {
    uint64_t now;
    uint8_t buffer[64], sent[128];
    size_t sent_bytes;
    bool refuses;
    uint32_t lock_depth, note_count;
    uint64_t noted_bits, noted_time;
    void (*interrupt)(void); /* comes once, as the clock is read */
} board;

static size_t write_packet(struct tsdlc_stream *to, size_t end_bits)
{
    if (end_bits < 40)
        return TSDLC_NO_ROOM;
    const uint8_t header[] = {0, 0, (uint8_t)to->packet.time, 0, 0};
    memcpy(to->options.buffer.bytes, header, sizeof header);
    tsdlc_note_late_field(to, TSDLC_LATE_CONTENT_SIZE, 0, 8, false);
    tsdlc_note_late_field(to, TSDLC_LATE_PACKET_SIZE, 8, 8, true);
    tsdlc_note_late_field(to, TSDLC_LATE_END_TIME, 24, 8, false);
    tsdlc_note_late_field(to, TSDLC_LATE_EVENTS_DISCARDED, 32, 8, false);
    return 40;
}

static const struct tsdlc_layout sized = {write_packet, tsdlc_stream_fit_gap, 16, 256, 31, 0};

static void trace(uint64_t now, const char *text)
{
    struct tsdlc_event event;
    board.now = now;
    if (!tsdlc_stream_enter(&stream) ||
        !tsdlc_event_begin(&event, &stream, 8, tsdlc_stream_clock(&stream)))
        return;
    stream.gap = event.gap;
    do {
        event = tsdlc_event_at(&stream, stream.packet.at_bits);
        event.base[event.at_bits / 8] = stream.packet.time % 16;
        event.at_bits = tsdlc_append_string(event.base, event.at_bits + 8,
                                            tsdlc_stream_end_bits(&stream), 0, text);
    } while (event.at_bits == TSDLC_NO_ROOM && tsdlc_stream_retry(&stream, 8));
    if (event.at_bits != TSDLC_NO_ROOM)
        tsdlc_event_commit(&stream, event.at_bits);
}

static uint64_t read_clock(void *context)
{
    CU_ASSERT(context == &board && board.lock_depth == (stream.options.lock != NULL));
    void (*interrupt)(void) = board.interrupt;
    board.interrupt = NULL;
    if (interrupt)
        interrupt();
    return board.now;
}

static bool take_bytes(void *context, const void *bytes, size_t len_bytes)
{
    CU_ASSERT_FATAL(context == &board && len_bytes <= sizeof board.sent - board.sent_bytes);
    if (board.refuses)
        return false;
    memcpy(board.sent + board.sent_bytes, bytes, len_bytes);
    board.sent_bytes += len_bytes;
    return true;
}

/* Packets have room for `room_bytes`, and hold dirt at first. */
static struct tsdlc_stream_options reset(size_t room_bytes)
{
    board = (struct board){0};
    memset(board.buffer, 0xee, sizeof board.buffer);
    return (struct tsdlc_stream_options){.context = &board,
                                         .clock = read_clock,
                                         .sink = take_bytes,
                                         .buffer = {board.buffer, room_bytes + TSDLC_SLACK_BYTES}};
}

static void start(const struct tsdlc_layout *layout, struct tsdlc_stream_options options)
{
    CU_ASSERT_FATAL(tsdlc_stream_open(&stream, layout, &options));
}

static void a_flush_sends_a_part_filled_packet_once(void)
{
    start(&sized, reset(20));
    CU_ASSERT(tsdlc_stream_flush(&stream));
    trace(1, "a");
    trace(3, "");
    ASSERT_SENT("");
    board.now = 4;
    CU_ASSERT(tsdlc_stream_flush(&stream) && tsdlc_stream_flush(&stream));
    ASSERT_SENT("\120\120\1\4\0" THEN "\1a\0" THEN "\3\0");
}

static void an_event_that_outgrows_a_packet_moves_whole_to_the_next(void)
{
    start(&sized, reset(11));
    trace(1, "a");
    trace(2, "b");
    trace(3, "c");
    trace(4, "de");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\130\130\1\3\0" THEN "\1a\0\2b\0" THEN "\100\100\3\4\0" THEN "\3c\0" THEN
                "\110\110\4\4\0" THEN "\4de\0");
    CU_ASSERT_EQUAL(board.buffer[11 + TSDLC_SLACK_BYTES], 0xee);
}

static bool note_time(void *context, uint64_t offset_bits, uint64_t time)
{
    (void)context;
    board.note_count++;
    board.noted_bits = offset_bits;
    board.noted_time = time;
    return true;
}

static void a_refused_packet_is_kept_and_the_losses_follow_it(void)
{
    start(&sized, reset(8));
    trace(1, "a");
    board.refuses = true;
    trace(2, "b");
    trace(3, "c");
    CU_ASSERT(!tsdlc_stream_flush(&stream) && !tsdlc_stream_close(&stream));
    CU_ASSERT_EQUAL(tsdlc_stream_lost(&stream), 2);
    board.refuses = false;
    trace(4, "d");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\100\100\1\4\0" THEN "\1a\0" THEN "\100\100\4\4\2" THEN "\4d\0");
}

static void an_event_too_large_for_the_buffer_is_counted(void)
{
    start(&sized, reset(10));
    trace(1, "long");
    CU_ASSERT(tsdlc_stream_close(&stream));
    /* Readers count from the first packet on, so the loss needs a second. */
    ASSERT_SENT("\50\50\1\1\0" THEN "\50\50\1\1\1");

    start(&sized, reset(4));
    trace(1, "");
    CU_ASSERT(tsdlc_stream_lost(&stream) == 1 && !tsdlc_stream_flush(&stream));
    ASSERT_SENT("");
}

static void a_packet_is_no_larger_than_its_size_field_can_tell(void)
{
    start(&sized, reset(50));
    trace(0, "twenty-four characters..");
    trace(0, "");
    CU_ASSERT(board.sent_bytes == 31 && board.sent[0] == 248);
}

static bool grow_buffer(void *context, size_t least_bytes, struct tsdlc_buffer *buffer)
{
    (void)context;
    if (least_bytes > buffer->len_bytes)
        buffer->len_bytes = least_bytes;
    return least_bytes <= sizeof board.buffer;
}

static void a_large_event_asks_for_a_larger_buffer(void)
{
    struct tsdlc_stream_options options = reset(8);
    options.next_buffer = grow_buffer;
    start(&sized, options);
    trace(1, "a longer text");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\240\240\1\1\0" THEN "\1a longer text\0");
    start(&sized, options);
    trace(1, "more than the size field can tell");
    CU_ASSERT_EQUAL(tsdlc_stream_lost(&stream), 1);
}

static void trace_and_flush(void)
{
    trace(board.now, "lost");
    CU_ASSERT(!tsdlc_stream_flush(&stream));
}

static void without_a_lock_an_interrupting_event_is_counted(void)
{
    start(&sized, reset(20));
    board.interrupt = trace_and_flush;
    trace(1, "a");
    trace(2, "b");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\130\130\1\2\0" THEN "\1a\0\2b\0" THEN "\50\50\2\2\1");
}

static uintptr_t lock(void *context)
{
    (void)context;
    return board.lock_depth++;
}

static void unlock(void *context, uintptr_t key)
{
    (void)context;
    CU_ASSERT_EQUAL(key, --board.lock_depth);
}

static void each_way_out_gives_the_lock_back(void)
{
    struct tsdlc_stream_options options = reset(8);
    options.lock = lock;
    options.unlock = unlock;
    start(&sized, options);
    board.interrupt = trace_and_flush; /* one that the lock cannot mask */
    trace(1, "a");
    trace(2, "too long");
    board.refuses = true;
    CU_ASSERT(!tsdlc_stream_close(&stream));
    board.refuses = false;
    CU_ASSERT(tsdlc_stream_close(&stream) && !tsdlc_stream_close(&stream));
    trace(3, "c");
    CU_ASSERT(board.lock_depth == 0 && tsdlc_stream_lost(&stream) == 3);
    ASSERT_SENT("\100\100\1\2\0" THEN "\1a\0" THEN "\50\50\2\2\2");
}

static void a_stream_that_is_not_open_takes_nothing(void)
{
    struct tsdlc_stream_options options = reset(20);
    memset(&stream, 0, sizeof stream);
    trace(1, "early");
    CU_ASSERT(tsdlc_stream_lost(&stream) == 1 && !tsdlc_stream_close(&stream));
    CU_ASSERT(!tsdlc_stream_open(&stream, NULL, &options));
    options.lock = lock;
    CU_ASSERT(!tsdlc_stream_open(&stream, &sized, &options));
    options = reset(20);
    options.sink = NULL;
    CU_ASSERT(!tsdlc_stream_open(&stream, &sized, &options));
    trace(1, "a");
    CU_ASSERT(tsdlc_stream_lost(&stream) == 1 && !tsdlc_stream_flush(&stream));
}

static void a_short_clock_is_extended_by_events_and_flushes(void)
{
    struct tsdlc_stream_options options = reset(20);
    options.clock_period = 10;
    start(&sized, options);
    for (uint64_t time = 9; time < 200; time += 9) {
        board.now = time % 10;
        board.sent_bytes = 0;
        if (time % 4)
            trace(board.now, "");
        else
            CU_ASSERT(tsdlc_stream_flush(&stream));
        CU_ASSERT_EQUAL(stream.packet.time, time);
    }
}

static void time_never_goes_backwards(void)
{
    start(&sized, reset(20));
    trace(5, "");
    trace(3, "");
    trace(6, "");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\130\130\5\6\0" THEN "\5\0\5\0\6\0");
}

static void a_gap_too_long_for_an_event_takes_a_packet_and_then_a_note(void)
{
    struct tsdlc_stream_options options = reset(20);
    options.note_time = note_time;
    start(&sized, options);
    trace(1, "");
    trace(16, "");
    trace(32, "");
    CU_ASSERT_EQUAL(board.note_count, 0);
    trace(32 + 257, "");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\110\110\1\40\0" THEN "\1\0\0\0" THEN "\70\70\40\41\0" THEN "\0\0" THEN
                "\70\70\41\41\0" THEN "\1\0");
    CU_ASSERT(board.note_count == 1 && board.noted_bits == 21 * 8 && board.noted_time == 289);
}

static void a_gap_is_counted_from_the_last_event_that_was_written(void)
{
    start(&sized, reset(20));
    trace(1, "");
    CU_ASSERT(tsdlc_stream_enter(&stream) && tsdlc_stream_prepare(&stream, 8, 12));
    tsdlc_stream_drop(&stream);
    trace(23, "");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\70\70\1\27\0" THEN "\1\0" THEN "\70\70\27\27\1" THEN "\7\0");
}

/* The endless layout: one byte, and then events of 12 bits, of which some are aligned to 32. */
static size_t write_mark(struct tsdlc_stream *to, size_t end_bits)
{
    (void)end_bits;
    *(uint8_t *)to->options.buffer.bytes = 0x77;
    return 8;
}

static const struct tsdlc_layout endless = {write_mark, NULL, TSDLC_GAP_BACKWARDS, 0, 1000, 4};

static void trace_bits(uint32_t align_bits, uint64_t value)
{
    struct tsdlc_event event;
    if (!tsdlc_stream_enter(&stream) || !tsdlc_event_begin(&event, &stream, align_bits + 11, 0))
        return;
    size_t at_bits = tsdlc_append_padding(event.base, event.at_bits, align_bits);
    tsdlc_append_bits(event.base, at_bits, 12, true, value);
    tsdlc_event_commit(&stream, at_bits + 12);
}

static void an_endless_packet_keeps_its_alignment_in_a_buffer_of_any_size(void)
{
    for (size_t room_bytes = 10; room_bytes < 30; room_bytes++) {
        start(&endless, reset(room_bytes));
        for (uint32_t i = 1; i <= 9; i++) {
            trace_bits(i % 3 ? 1 : 32, 0x111 * i);
            if (room_bytes % 2)
                CU_ASSERT(tsdlc_stream_flush(&stream));
        }
        CU_ASSERT(tsdlc_stream_close(&stream));
        ASSERT_SENT("\x77\x11\x12\x22" THEN "\x33\x34\x44\x55\x50\0\0\0" THEN
                    "\x66\x67\x77\x88\x80\0\0\0" THEN "\x99\x90");
    }
}

static void an_endless_packet_loses_only_whole_events(void)
{
    start(&endless, reset(3));
    trace_bits(1, 0x111);
    board.refuses = true;
    trace_bits(1, 0x222);
    CU_ASSERT(!tsdlc_stream_close(&stream) && tsdlc_stream_lost(&stream) == 1);
    board.refuses = false;
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\x77\x11\x10");
}

static void closing_sends_the_bits_that_a_flush_left(void)
{
    start(&endless, reset(20));
    trace_bits(1, 0x123);
    CU_ASSERT(tsdlc_stream_flush(&stream));
    ASSERT_SENT("\x77\x12");
    CU_ASSERT(tsdlc_stream_close(&stream));
    ASSERT_SENT("\x77\x12\x30");
}

CU_TestInfo unit_tests[] = {
    UNIT_TEST(a_flush_sends_a_part_filled_packet_once),
    UNIT_TEST(an_event_that_outgrows_a_packet_moves_whole_to_the_next),
    UNIT_TEST(a_refused_packet_is_kept_and_the_losses_follow_it),
    UNIT_TEST(an_event_too_large_for_the_buffer_is_counted),
    UNIT_TEST(a_packet_is_no_larger_than_its_size_field_can_tell),
    UNIT_TEST(a_large_event_asks_for_a_larger_buffer),
    UNIT_TEST(without_a_lock_an_interrupting_event_is_counted),
    UNIT_TEST(each_way_out_gives_the_lock_back),
    UNIT_TEST(a_stream_that_is_not_open_takes_nothing),
    UNIT_TEST(a_short_clock_is_extended_by_events_and_flushes),
    UNIT_TEST(time_never_goes_backwards),
    UNIT_TEST(a_gap_too_long_for_an_event_takes_a_packet_and_then_a_note),
    UNIT_TEST(a_gap_is_counted_from_the_last_event_that_was_written),
    UNIT_TEST(an_endless_packet_keeps_its_alignment_in_a_buffer_of_any_size),
    UNIT_TEST(an_endless_packet_loses_only_whole_events),
    UNIT_TEST(closing_sends_the_bits_that_a_flush_left),
    CU_TEST_INFO_NULL,
};
