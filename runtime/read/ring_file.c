#include "runtime/read/ring_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE_BYTES = sizeof(struct tsdlc_ring_header) + sizeof(struct tsdlc_packet)
};

static const char DAMAGED[] = "it is damaged, so the stream's last events are missing";

bool tsdlc_read_at(int fd, void *bytes, size_t len_bytes, uint64_t offset)
{
    for (size_t done = 0; done < len_bytes;) {
        errno = ENODATA;
        ssize_t got = pread(fd, (uint8_t *)bytes + done, len_bytes - done, (off_t)(offset + done));
        if (got <= 0 && errno != EINTR)
            return false;
        done += got < 0 ? 0 : (size_t)got;
    }
    return true;
}

bool tsdlc_ring_is_live(int fd)
{
    return flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* NAME.N is file N of the stream NAME. */
static size_t split_file_index(const char *path, uint32_t *file_index)
{
    const char *dot = strrchr(path, '.');
    *file_index = 0;
    if (!dot || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
        return strlen(path);
    *file_index = (uint32_t)strtoul(dot + 1, NULL, 10);
    return (size_t)(dot - path);
}

/* Reverses each field of `count` records, whose fields have these sizes. Gives their end. */
static uint8_t *swap_fields(uint8_t *bytes, size_t count, const char *sizes)
{
    while (count--)
        for (const char *size = sizes; *size; bytes += *size++ - '0')
            for (uint8_t *low = bytes, *high = bytes + (*size - '1'); low < high; low++, high--) {
                uint8_t byte = *low;
                *low = *high;
                *high = byte;
            }
    return bytes;
}

/* The ring was copied from another machine, so a copy of its header will do. */
static bool swap_header(struct tsdlc_ring_file *ring)
{
    uint8_t *at = mmap((void *)ring->header, PAGE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_FIXED, ring->fd, 0);
    if (at == MAP_FAILED)
        return false;
    at = swap_fields(at + TSDLC_MAGIC_BYTES, 1, "44444444444444");
    at = swap_fields(at, 2, "88844");
    at = swap_fields(at, TSDLC_RING_MAX_SLOTS, "8884444");
    at = swap_fields(at, 1, "844448");
    swap_fields(at, TSDLC_LATE_COUNT, "422");
    return true;
}

static const char *check_header(struct tsdlc_ring_file *ring, uint32_t version)
{
    const struct tsdlc_ring_header *header = ring->header;
    if (memcmp(header->magic, TSDLC_RING_MAGIC, TSDLC_MAGIC_BYTES) != 0)
        return "it is not a ring file";
    ring->is_swapped = version == __builtin_bswap32(TSDLC_RING_VERSION);
    if (ring->is_swapped && !swap_header(ring))
        return strerror(errno);
    if (header->version != TSDLC_RING_VERSION)
        return "its version is unknown: it needs a later release of tsdlc";
    ring->slot_count = header->slot_count;
    ring->note_room_bytes = header->note_room_bytes;
    return ring->slot_count - 1 >= TSDLC_RING_MAX_SLOTS || header->kind > TSDLC_CHUNK_FILE ? DAMAGED
                                                                                           : NULL;
}

const char *tsdlc_ring_file_open(struct tsdlc_ring_file *ring, const char *stream_path)
{
    struct stat status;
    ring->fd = -1;
    ring->header = NULL;
    ring->has_file = false;
    size_t len = split_file_index(stream_path, &ring->file_index);
    if (tsdlc_hidden_path(ring->path, stream_path, len, TSDLC_RING_SUFFIX))
        ring->fd = open(ring->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (ring->fd < 0)
        return errno == ENOENT || errno == ENAMETOOLONG ? NULL : strerror(errno);
    if (fstat(ring->fd, &status) != 0)
        return strerror(errno);
    /* The stream file is made after its ring has been allocated. */
    if (status.st_size < PAGE_BYTES)
        return DAMAGED;
    void *page = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, ring->fd, 0);
    if (page == MAP_FAILED)
        return strerror(errno);
    ring->header = page;
    ring->is_live = tsdlc_ring_is_live(ring->fd);
    uint32_t version = TSDLC_LOAD_ACQUIRE(ring->header->version);
    if (version)
        return check_header(ring, version);
    tsdlc_ring_file_close(ring);
    return NULL;
}

void tsdlc_ring_file_close(struct tsdlc_ring_file *ring)
{
    if (ring->header)
        munmap((void *)ring->header, PAGE_BYTES);
    if (ring->fd >= 0)
        close(ring->fd);
    ring->header = NULL;
    ring->fd = -1;
}

static bool is_sound(const struct tsdlc_ring_file *ring, const struct tsdlc_ring_cursor *cursor,
                     const struct tsdlc_held_chunk *chunk, uint64_t ring_bytes)
{
    const struct tsdlc_ring_slot *slot = &chunk->slot;
    bool is_part = ring->view.kind == TSDLC_CHUNK_PART;
    return slot->start_bits <= slot->content_bits &&
           slot->padding_bytes <= (ring->view.kind == TSDLC_CHUNK_PACKET ? INT32_MAX : 0) &&
           slot->lost >= cursor->lost &&
           slot->note_count <= ring->note_room_bytes / sizeof(struct tsdlc_ring_note) &&
           slot->ring_offset <= ring_bytes &&
           (uint64_t)ring->note_room_bytes + chunk->place.end_byte <=
               ring_bytes - slot->ring_offset &&
           cursor->offset_bits % 8 == (is_part ? slot->start_bits % 8 : 0) &&
           cursor->offset_bits / 8 >= chunk->place.first_byte &&
           (is_part || !chunk->is_open ||
            tsdlc_late_bytes(&ring->view.packet) <= chunk->place.end_byte);
}

static bool has_sound_late_fields(const struct tsdlc_packet *packet)
{
    for (int i = 0; i < TSDLC_LATE_COUNT; i++)
        if (packet->late[i].size_bits > 64)
            return false;
    return true;
}

const char *tsdlc_ring_file_look(struct tsdlc_ring_file *ring, bool takes_chunks)
{
    struct tsdlc_ring_view *view = &ring->view;
    struct stat status;
    while (!tsdlc_ring_try_view(ring->header, ring->slot_count, view))
        continue;
    struct tsdlc_ring_cursor cursor = view->cursor;
    uint32_t finished = (view->finished_state - cursor.state) / TSDLC_STATE_STEP;
    uint32_t count = takes_chunks ? finished + view->has_open : 0;
    if (fstat(ring->fd, &status) != 0)
        return strerror(errno);
    if (count > ring->slot_count || cursor.offset_bits > INT64_MAX ||
        !has_sound_late_fields(&view->packet))
        return DAMAGED;
    ring->has_file = cursor.file_index <= ring->file_index;
    ring->start = cursor.file_index == ring->file_index ? cursor : (struct tsdlc_ring_cursor){0};
    ring->end_bits = ring->start.offset_bits;
    ring->chunk_count = 0;
    uint32_t last_file = cursor.file_index;
    for (uint32_t i = 0; i < count; i++, cursor.state += TSDLC_STATE_STEP) {
        struct tsdlc_held_chunk chunk = {.is_open = i == finished};
        uint32_t index = tsdlc_ring_slot_index(cursor.state, ring->slot_count);
        chunk.slot = chunk.is_open ? view->open : ring->header->slots[index];
        chunk.place = tsdlc_chunk_place(view, &cursor, &chunk.slot);
        if (!is_sound(ring, &cursor, &chunk, (uint64_t)status.st_size))
            return DAMAGED;
        if ((last_file = cursor.file_index) == ring->file_index) {
            ring->chunks[ring->chunk_count++] = chunk;
            ring->end_bits = chunk.place.end_bits;
        }
        cursor.offset_bits = chunk.place.end_bits;
        cursor.lost = chunk.slot.lost;
        if (view->kind == TSDLC_CHUNK_FILE)
            tsdlc_cursor_next_file(&cursor);
    }
    /* A living writer will tell of them itself. */
    uint64_t lost = tsdlc_packet_lost(&view->packet);
    bool is_ours = last_file == ring->file_index && !ring->is_live && lost > cursor.lost;
    ring->later_lost = is_ours ? lost - cursor.lost : 0;
    return NULL;
}

static bool add_lost(struct tsdlc_stream_image *image, uint64_t offset_bits, uint64_t count)
{
    return !count || tsdlc_image_add_note(
                         image, (struct tsdlc_stream_note){TSDLC_NOTE_LOST, offset_bits, count});
}

static bool copy_notes(const struct tsdlc_ring_file *ring, const struct tsdlc_held_chunk *chunk,
                       struct tsdlc_stream_image *image)
{
    const struct tsdlc_ring_slot *slot = &chunk->slot;
    struct tsdlc_ring_note *notes = calloc(slot->note_count + 1, sizeof *notes);
    bool is_copied = notes && tsdlc_read_at(ring->fd, notes, slot->note_count * sizeof *notes,
                                            slot->ring_offset);
    if (is_copied && ring->is_swapped)
        swap_fields((uint8_t *)notes, slot->note_count, "88");
    uint64_t last_bits = slot->start_bits;
    for (uint32_t i = 0; is_copied && i < slot->note_count && notes[i].at_bits >= last_bits &&
                         notes[i].at_bits < slot->content_bits;
         i++) {
        last_bits = notes[i].at_bits;
        is_copied = tsdlc_image_add_note(
            image, (struct tsdlc_stream_note){
                       TSDLC_NOTE_TIME, chunk->place.base_bytes * 8 + last_bits, notes[i].time});
    }
    free(notes);
    return is_copied && add_lost(image, chunk->place.end_bits, chunk->place.unshown_lost);
}

const char *tsdlc_ring_file_copy(const struct tsdlc_ring_file *ring, uint8_t *bytes,
                                 struct tsdlc_stream_image *image)
{
    const struct tsdlc_packet *packet = &ring->view.packet;
    bool is_part = ring->view.kind == TSDLC_CHUNK_PART;
    for (uint32_t i = 0; i < ring->chunk_count; i++) {
        const struct tsdlc_ring_slot *slot = &ring->chunks[i].slot;
        const struct tsdlc_chunk_place *place = &ring->chunks[i].place;
        uint8_t *base = bytes + place->base_bytes;
        if (!tsdlc_read_at(ring->fd, base + place->first_byte, place->end_byte - place->first_byte,
                           slot->ring_offset + ring->note_room_bytes + place->first_byte) ||
            !copy_notes(ring, &ring->chunks[i], image))
            return strerror(errno);
        if (!is_part && ring->chunks[i].is_open)
            tsdlc_packet_refinish(base, packet->late, slot->content_bits, slot->end_time,
                                  slot->lost);
    }
    if (is_part && ring->end_bits) {
        if (tsdlc_late_bytes(packet) > image->len_bytes)
            return DAMAGED;
        tsdlc_packet_refinish(bytes, packet->late, (size_t)ring->end_bits, packet->time,
                              tsdlc_packet_lost(packet));
    }
    return add_lost(image, ring->end_bits, ring->later_lost) ? NULL : strerror(errno);
}

bool tsdlc_ring_file_has_moved(const struct tsdlc_ring_file *ring)
{
    return __atomic_load_n(&ring->header->cursor_serial, __ATOMIC_SEQ_CST) !=
           ring->view.cursor_serial;
}
