/* The owner's side of a ring: its memory, and the hooks by which the core turns to a new slot. */
#include "runtime/posix/ring.h"

#include "runtime/posix/background.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    MIN_PACKET_BYTES = 4096,
    MIN_ALIGNED_BYTES = 64 << 10,
    USUAL_SLOT_COUNT = 16,
    MAX_EVENT_BYTES = 256 << 20,
    HEADER_ALLOWANCE_BYTES = 2048,
    READ_WRITE = PROT_READ | PROT_WRITE,
    PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS
};

_Static_assert(sizeof(struct tsdlc_ring_page) <= MIN_PACKET_BYTES, "it must fit in a page");
_Static_assert(offsetof(struct tsdlc_ring_page, stream.packet) == sizeof(struct tsdlc_ring_header),
               "readers find the packet's state there");

static size_t whole_pages(size_t len_bytes)
{
    size_t page_bytes = (size_t)getpagesize();
    return (len_bytes + page_bytes - 1) / page_bytes * page_bytes;
}

static size_t least_of(uint64_t a, uint64_t b)
{
    return (size_t)(a < b ? a : b);
}

struct tsdlc_ring *tsdlc_ring_new(void)
{
    size_t page_bytes = whole_pages(1);
    uint8_t *bytes = mmap(NULL, page_bytes + sizeof(struct tsdlc_ring), READ_WRITE, PRIVATE, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    struct tsdlc_ring *ring = (void *)(bytes + page_bytes);
    ring->page = (void *)bytes;
    return ring;
}

void tsdlc_ring_file_name(const struct tsdlc_ring *ring, char *name)
{
    char stream_name[TSDLC_NAME_BYTES];
    tsdlc_stream_names(ring->number, 0, stream_name, NULL);
    tsdlc_format(name, TSDLC_NAME_BYTES, ".%s" TSDLC_RING_SUFFIX, stream_name);
}

/* Maps new room at the end of the ring file, or memory if `fd` is -1. Blocks are allocated now,
 * because a store to a page that a full disk cannot back is SIGBUS. */
static uint8_t *map_more(struct tsdlc_ring *ring, int fd, size_t len_bytes)
{
    off_t offset = (off_t)ring->file_bytes;
    if (fd >= 0 && (errno = posix_fallocate(fd, offset, (off_t)len_bytes)) != 0) {
        tsdlc_guard_absorb_signal();
        int error = errno;
        errno = ftruncate(fd, offset) == 0 ? error : errno;
        return NULL;
    }
    uint8_t *bytes =
        mmap(NULL, len_bytes, READ_WRITE, fd < 0 ? PRIVATE : MAP_SHARED, fd, fd < 0 ? 0 : offset);
    if (bytes == MAP_FAILED)
        return NULL;
    ring->file_bytes += len_bytes;
    return bytes;
}

static void set_slot(struct tsdlc_ring *ring, uint32_t index, uint8_t *notes, size_t mapped_bytes,
                     uint64_t ring_offset)
{
    struct tsdlc_slot_memory *memory = &ring->slots[index];
    if (memory->notes)
        munmap(memory->notes, memory->mapped_bytes);
    memory->notes = notes;
    memory->mapped_bytes = mapped_bytes;
    ring->page->header.slots[index].ring_offset = ring_offset;
}

void tsdlc_ring_cut_loose(struct tsdlc_ring *ring, const struct tsdlc_stream *stream)
{
    /* In one step, as the owner may be in the middle of an event. */
    struct tsdlc_ring_page *page = mmap(NULL, sizeof *page, READ_WRITE, PRIVATE, -1, 0);
    if (page != MAP_FAILED) {
        page->stream = stream ? *stream : (struct tsdlc_stream){.gate = TSDLC_GATE_CLOSED};
    }
    if (page == MAP_FAILED || mremap(page, sizeof *page, sizeof *page,
                                     MREMAP_MAYMOVE | MREMAP_FIXED, ring->page) == MAP_FAILED)
        (void)mmap(ring->page, sizeof *page, READ_WRITE, PRIVATE | MAP_FIXED, -1, 0);
    for (uint32_t i = 0; i < TSDLC_RING_MAX_SLOTS && ring->slots[i].notes; i++)
        if (stream)
            (void)mmap(ring->slots[i].notes, ring->slots[i].mapped_bytes, READ_WRITE,
                       PRIVATE | MAP_FIXED, -1, 0);
        else
            set_slot(ring, i, NULL, 0, 0);
}

/* A file takes whole, aligned blocks of pages much faster. So a packet that is nearly full is
 * padded to its end, where the layout can say so, and buffer_bytes_for aligns that end. */
static void pad_packet(struct tsdlc_ring *ring, struct tsdlc_ring_slot *slot, size_t len_bytes)
{
    const struct tsdlc_stream *stream = &ring->page->stream;
    const struct tsdlc_late_field *size = &stream->packet.late[TSDLC_LATE_PACKET_SIZE];
    size_t end_bytes = tsdlc_stream_end_bits(stream) / 8, padding_bytes = end_bytes - len_bytes;
    if (ring->is_aligned && stream->packet.late[TSDLC_LATE_CONTENT_SIZE].size_bits &&
        size->size_bits && padding_bytes < ring->packet_bytes / 64) {
        slot->padding_bytes = (uint32_t)padding_bytes;
        memset((uint8_t *)stream->options.buffer.bytes + len_bytes, 0, padding_bytes);
        tsdlc_patch_bits(stream->options.buffer.bytes, size->at_bits, size->size_bits,
                         size->is_big_endian, end_bytes * 8);
    }
    ring->finished_bytes += len_bytes + slot->padding_bytes;
}

/* The core's sink: the chunk stays in its slot, which is all that a reader needs. */
static bool finish_chunk(void *context, const void *bytes, size_t len_bytes)
{
    (void)bytes;
    struct tsdlc_ring *ring = context;
    struct tsdlc_ring_header *header = &ring->page->header;
    struct tsdlc_stream *stream = &ring->page->stream;
    uint32_t state = header->state, index = tsdlc_ring_slot_index(state, ring->slot_count);
    struct tsdlc_ring_slot *slot = &header->slots[index];
    tsdlc_slot_describe(slot, ring->kind, state, &stream->packet);
    /* A handler may have lost an event since the core filled in the count. */
    if (ring->kind != TSDLC_CHUNK_PART && stream->packet.interrupted)
        tsdlc_packet_finish(stream->options.buffer.bytes, stream->packet.late, slot->content_bits,
                            slot->end_time, slot->lost);
    pad_packet(ring, slot, len_bytes);
    /* The latest reading of the clock is for an event, or a flush, that is still to come. */
    ring->slots[index].events = ring->clock.readings - 1 - stream->packet.lost;
    TSDLC_STORE_RELEASE(header->state, state + 1);
    TSDLC_INTERRUPT_FENCE();
    if (ring->mode == TSDLC_MODE_DISCARD)
        tsdlc_background_wake();
    return true;
}

static bool has_free_slot(const struct tsdlc_ring *ring)
{
    return (ring->page->header.state - TSDLC_LOAD_ACQUIRE(ring->drained_state)) / TSDLC_STATE_STEP <
           ring->slot_count;
}

static bool free_slot(struct tsdlc_ring *ring)
{
    if (has_free_slot(ring))
        return true;
    if (ring->mode == TSDLC_MODE_DISCARD || !tsdlc_backoff_is_over(&ring->backoff))
        return false;
    struct tsdlc_guard guard;
    tsdlc_guard_enter(&guard);
    tsdlc_lock(&ring->lock);
    if (ring->is_attached && !has_free_slot(ring)) {
        if (ring->mode == TSDLC_MODE_FLIGHT)
            tsdlc_ring_skip(ring);
        else if (!tsdlc_ring_drain(ring, false))
            tsdlc_backoff_start(&ring->backoff);
    }
    bool is_free = ring->is_attached && has_free_slot(ring);
    tsdlc_unlock(&ring->lock);
    tsdlc_guard_leave(&guard);
    return is_free;
}

/* A slot that an event has outgrown moves to the end of the ring file. */
static bool grow_slot(struct tsdlc_ring *ring, uint32_t index, size_t mapped_bytes)
{
    if (ring->slots[index].mapped_bytes >= mapped_bytes)
        return true;
    char name[TSDLC_NAME_BYTES];
    tsdlc_ring_file_name(ring, name);
    uint64_t offset = ring->file_bytes;
    int fd = ring->is_in_file ? tsdlc_file_open(ring->trace, name, O_RDWR) : -1;
    uint8_t *notes = ring->is_in_file && fd < 0 ? NULL : map_more(ring, fd, mapped_bytes);
    if (notes)
        set_slot(ring, index, notes, mapped_bytes, offset);
    else if (ring->is_in_file)
        tsdlc_sink_fail(ring->trace, name);
    if (fd >= 0)
        close(fd);
    return notes;
}

bool tsdlc_ring_create_file(struct tsdlc_ring *ring, uint32_t file_index)
{
    struct tsdlc_file file = {0};
    tsdlc_stream_names(ring->number, file_index, file.name, NULL);
    bool is_created = tsdlc_output_write(ring->trace, &file, 0, "", 0);
    tsdlc_file_close(&file);
    return is_created;
}

static bool prepare_slot(struct tsdlc_ring *ring, uint32_t index, size_t len_bytes)
{
    const struct tsdlc_ring_header *header = &ring->page->header;
    size_t mapped_bytes = whole_pages(ring->note_room_bytes + len_bytes);
    bool needs_file = ring->is_in_file && ring->kind == TSDLC_CHUNK_FILE;
    if (ring->slots[index].mapped_bytes >= mapped_bytes && !needs_file)
        return true;
    struct tsdlc_guard guard;
    tsdlc_guard_enter(&guard);
    /* The lock keeps the trace's folder; without one, there is no need to wait for a slow sink. */
    if (ring->is_in_file)
        tsdlc_lock(&ring->lock);
    bool is_ready = TSDLC_LOAD(ring->is_attached) && grow_slot(ring, index, mapped_bytes) &&
                    (!needs_file || tsdlc_ring_create_file(ring, header->state / TSDLC_STATE_STEP));
    if (ring->is_in_file)
        tsdlc_unlock(&ring->lock);
    tsdlc_guard_leave(&guard);
    return is_ready;
}

/* Gives 0 for an event that no packet may hold. The core does not know the size of the first
 * packet's header in advance, nor that of an event with strings, so sizes double. */
static size_t buffer_bytes_for(const struct tsdlc_ring *ring, size_t least_bytes)
{
    size_t most = least_of(ring->layout->max_packet_bytes, MAX_EVENT_BYTES + MIN_PACKET_BYTES) +
                  TSDLC_SLACK_BYTES;
    size_t len_bytes = ring->packet_bytes;
    if (least_bytes > most + 1)
        return 0;
    size_t aligned_bytes = len_bytes - (size_t)(ring->finished_bytes % len_bytes);
    if (ring->is_aligned && aligned_bytes >= least_bytes + HEADER_ALLOWANCE_BYTES)
        return aligned_bytes + TSDLC_SLACK_BYTES;
    while (len_bytes < least_bytes + HEADER_ALLOWANCE_BYTES)
        len_bytes *= 2;
    return least_of(len_bytes, most);
}

static bool next_buffer(void *context, size_t least_bytes, struct tsdlc_buffer *buffer)
{
    struct tsdlc_ring *ring = context;
    struct tsdlc_ring_header *header = &ring->page->header;
    struct tsdlc_stream *stream = &ring->page->stream;
    if (!TSDLC_LOAD(ring->is_attached)) {
        /* Tracing stopped during this event. The thread's next one asks for a ring afresh. */
        if (ring->current && *ring->current == stream)
            *ring->current = NULL;
        return false;
    }
    uint32_t index = tsdlc_ring_slot_index(header->state, ring->slot_count);
    size_t len_bytes = buffer_bytes_for(ring, least_bytes);
    if (!len_bytes || !free_slot(ring) || !prepare_slot(ring, index, len_bytes))
        return false;
    TSDLC_STORE(header->slots[index].note_count, 0);
    TSDLC_STORE_RELEASE(header->openings, header->openings + 1);
    TSDLC_STORE_RELEASE(header->state, header->state | 1);
    *buffer = (struct tsdlc_buffer){ring->slots[index].notes + ring->note_room_bytes, len_bytes};
    stream->options.packet_fields = TSDLC_LOAD_ACQUIRE(*ring->packet_fields);
    if (ring->may_forget)
        stream->gap_limit = 0;
    return true;
}

static bool note_time(void *context, uint64_t offset_bits, uint64_t time)
{
    (void)offset_bits; /* where the chunk will lie in a file is not known yet */
    struct tsdlc_ring *ring = context;
    struct tsdlc_ring_header *header = &ring->page->header;
    uint32_t index = tsdlc_ring_slot_index(header->state, ring->slot_count);
    uint32_t count = header->slots[index].note_count;
    struct tsdlc_ring_note *notes = (void *)ring->slots[index].notes;
    if (count == ring->note_room_bytes / sizeof *notes)
        return false;
    notes[count] = (struct tsdlc_ring_note){ring->page->stream.packet.at_bits, time};
    TSDLC_STORE_RELEASE(header->slots[index].note_count, count + 1);
    return true;
}

static uint32_t current_cpu(void *context)
{
    (void)context;
    int saved_errno = errno, cpu = sched_getcpu();
    errno = saved_errno;
    return cpu < 0 ? 0 : (uint32_t)cpu;
}

void tsdlc_ring_adopt(struct tsdlc_ring *ring)
{
    prctl(PR_GET_NAME, ring->procname);
    ring->page->stream.options.tid = (uint32_t)gettid();
}

/* An endless packet has one context, so if that names the thread, it is the thread's alone. */
static bool packet_names_thread(struct tsdlc_ring *ring)
{
    struct tsdlc_stream probe = ring->page->stream;
    struct tsdlc_block scratch = {0};
    size_t len_bytes = ring->packet_bytes, len_bits = 0;
    if (!tsdlc_block_reserve(&scratch, 2 * len_bytes))
        return true;
    uint8_t *bytes = scratch.bytes;
    probe.options.cpu_id = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        probe.options.tid = i;
        probe.options.procname = i ? "1" : "0";
        probe.options.buffer = (struct tsdlc_buffer){bytes + i * len_bytes, len_bytes};
        len_bits = ring->layout->write_packet(&probe, (len_bytes - TSDLC_SLACK_BYTES) * 8);
    }
    bool differs =
        len_bits == TSDLC_NO_ROOM || memcmp(bytes, bytes + len_bytes, (len_bits + 7) / 8) != 0;
    tsdlc_block_free(&scratch);
    return differs;
}

bool tsdlc_ring_hand_over(struct tsdlc_ring *ring)
{
    struct tsdlc_stream *stream = &ring->page->stream;
    if (TSDLC_LOAD(stream->gate) != TSDLC_GATE_FREE)
        return false;
    if (ring->kind == TSDLC_CHUNK_PART)
        return !packet_names_thread(ring);
    tsdlc_stream_flush(stream);
    ring->clock.readings--; /* it was for no event */
    TSDLC_STORE_RELEASE(stream->packet.end_bits, 0);
    return true;
}

/* Lossless threads empty their one slot themselves, which so stays in the cache. */
static void plan_slots(struct tsdlc_ring *ring, size_t buffer_bytes)
{
    const struct tsdlc_options *settings = &tsdlc_settings;
    bool is_lossless = ring->mode == TSDLC_MODE_LOSSLESS;
    size_t packet_bytes = least_of(buffer_bytes / (is_lossless ? 1 : USUAL_SLOT_COUNT),
                                   (uint64_t)ring->layout->max_packet_bytes + TSDLC_SLACK_BYTES);
    if (settings->max_bytes || settings->memory)
        packet_bytes = least_of(
            packet_bytes, (settings->memory ? settings->memory_bytes : settings->max_bytes) / 16);
    ring->packet_bytes = packet_bytes < MIN_PACKET_BYTES ? MIN_PACKET_BYTES : packet_bytes;
    ring->is_aligned = ring->is_in_file && ring->kind == TSDLC_CHUNK_PACKET && !ring->may_forget &&
                       ring->packet_bytes % MIN_ALIGNED_BYTES == 0 &&
                       ring->packet_bytes <= ring->layout->max_packet_bytes;
    ring->slot_count = is_lossless ? 1 : 2;
    while (!is_lossless && ring->slot_count < TSDLC_RING_MAX_SLOTS &&
           ring->slot_count * 2 <= buffer_bytes / ring->packet_bytes)
        ring->slot_count *= 2;
    bool needs_notes =
        ring->layout->event_gap_limit < TSDLC_GAP_BACKWARDS &&
        (ring->layout->packet_gap_limit < TSDLC_GAP_BACKWARDS || ring->kind == TSDLC_CHUNK_PART);
    ring->note_room_bytes = needs_notes ? (uint32_t)(ring->packet_bytes / 256 * 64) : 0;
}

/* Where the disk is short of room, a smaller ring is better than none. */
static bool map_ring(struct tsdlc_ring *ring, int fd)
{
    size_t page_bytes = whole_pages(1), slot_bytes = 0;
    uint8_t *bytes = NULL;
    ring->file_bytes = 0;
    for (size_t buffer_bytes = tsdlc_settings.buffer_bytes; !bytes; buffer_bytes /= 4) {
        plan_slots(ring, buffer_bytes);
        slot_bytes = whole_pages(ring->note_room_bytes + ring->packet_bytes +
                                 (ring->is_aligned ? TSDLC_SLACK_BYTES : 0));
        bytes = map_more(ring, fd, page_bytes + ring->slot_count * slot_bytes);
        if (!bytes && buffer_bytes <= MIN_PACKET_BYTES)
            return false;
    }
    /* Else its first use reads the slots ahead, while other new threads wait for the registry. */
    madvise(bytes, page_bytes, MADV_RANDOM);
    if (mremap(bytes, page_bytes, page_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, ring->page) ==
        MAP_FAILED) {
        munmap(bytes, (size_t)ring->file_bytes);
        return false;
    }
    for (uint32_t i = 0; i < ring->slot_count; i++) {
        size_t offset = page_bytes + i * slot_bytes;
        set_slot(ring, i, bytes + offset, slot_bytes, offset);
    }
    return true;
}

static bool create_ring_file(struct tsdlc_ring *ring)
{
    char name[TSDLC_NAME_BYTES];
    tsdlc_ring_file_name(ring, name);
    int fd = tsdlc_file_open(ring->trace, name, O_RDWR | O_CREAT | O_EXCL);
    /* The lock lasts as long as the mapping, and so tells others that the writer lives. */
    if (fd >= 0)
        flock(fd, LOCK_EX);
    bool is_created = (fd >= 0 && map_ring(ring, fd)) || tsdlc_sink_fail(ring->trace, name);
    if (fd >= 0)
        close(fd);
    if (is_created && tsdlc_output_write(ring->trace, &ring->stream_file, 0, "", 0))
        return true;
    tsdlc_file_close(&ring->stream_file);
    tsdlc_ring_cut_loose(ring, NULL);
    tsdlc_file_remove(ring->trace, name);
    return false;
}

static void open_stream(struct tsdlc_ring *ring, const struct tsdlc_schema_stream *class)
{
    struct tsdlc_trace *trace = ring->trace;
    struct tsdlc_stream_options options = {
        .context = ring,
        .clock = tsdlc_clock_set_up(&ring->clock, &tsdlc_settings, trace->origin_ns,
                                    tsdlc_clock_freq_hz(class->clock)),
        .sink = finish_chunk,
        .next_buffer = next_buffer,
        .note_time = ring->note_room_bytes ? note_time : NULL,
        .cpu_id = current_cpu,
        .pid = (uint32_t)getpid(),
        .procname = ring->procname,
        .uuid = memcpy(ring->uuid, trace->uuid, TSDLC_UUID_BYTES),
        .stream_id = class->id,
        .stream_instance_id = ring->number,
    };
    tsdlc_stream_open_framed(&ring->page->stream, ring->layout, &options,
                             ring->kind == TSDLC_CHUNK_PART ? &tsdlc_endless_packet
                                                            : &tsdlc_sized_packets);
    tsdlc_ring_adopt(ring);
}

bool tsdlc_ring_attach(struct tsdlc_ring *ring)
{
    struct tsdlc_trace *trace = ring->trace;
    const struct tsdlc_schema_stream *class = &trace->schema->streams[ring->stream_index];
    for (uint32_t i = 0; i < TSDLC_RING_MAX_SLOTS && ring->slots[i].notes; i++)
        set_slot(ring, i, NULL, 0, 0);
    ring->layout = class->layout;
    ring->packet_fields = &trace->schema->packet_fields;
    ring->mode = tsdlc_settings.mode;
    ring->may_forget = ring->mode == TSDLC_MODE_FLIGHT || tsdlc_settings.max_bytes;
    ring->is_in_file = tsdlc_sink_is_directory();
    ring->number = trace->stream_count;
    ring->backoff = (struct tsdlc_backoff){0};
    ring->written = (struct tsdlc_written){0};
    ring->finished_bytes = ring->written_events = ring->drained_state = 0;
    tsdlc_ring_name_files(ring, 0);

    ring->kind = TSDLC_CHUNK_PACKET;
    /* An endless packet cannot lose its start, so it becomes many, each in a file of its own. */
    if (ring->layout->endless_align_bytes)
        ring->kind = ring->may_forget ? TSDLC_CHUNK_FILE : TSDLC_CHUNK_PART;
    if (!(ring->is_in_file ? create_ring_file(ring)
                           : map_ring(ring, -1) || tsdlc_sink_fail(trace, "")))
        return false;
    open_stream(ring, class);
    struct tsdlc_ring_header *header = &ring->page->header;
    header->kind = ring->kind;
    header->slot_count = ring->slot_count;
    header->note_room_bytes = ring->note_room_bytes;
    TSDLC_MEMCPY(header->magic, TSDLC_RING_MAGIC, TSDLC_MAGIC_BYTES);
    TSDLC_STORE_RELEASE(header->version, TSDLC_RING_VERSION);
    TSDLC_STORE(ring->is_attached, true);
    TSDLC_STORE(trace->stream_count, ring->number + 1);
    return true;
}
