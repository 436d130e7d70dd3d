%# The functions that write packets and events. @n@ is the number of a stream class, and @need@ the
%# room for all that has a fixed size at the start.

%% write_packet

static size_t @p@_packet_@n@(struct tsdlc_stream *stream, size_t end)
{
    TSDLC_UNUSED const struct @p@_packet_fields *fields = @p@_fields_of(stream);
    TSDLC_UNUSED uint8_t *base = (uint8_t *)stream->options.buffer.bytes, *p;
    size_t at = 0;
    @slots@
    if (!tsdlc_fits(at, @need@, end))
        goto full;
    @body@
    return at;
@drop@
full:
    return TSDLC_NO_ROOM;
}

%% layout

const struct tsdlc_layout @p@_layout_@n@ = {
    .write_packet = @p@_packet_@n@,
    .fit_gap = @fit_gap@,
    .event_gap_limit = @event_gap_limit@,
    .packet_gap_limit = @packet_gap_limit@,
    .max_packet_bytes = TSDLC_PACKET_BYTES(@max_packet_bytes@),
    .endless_align_bytes = @endless_align_bytes@,
};

%% fit_gap
tsdlc_stream_fit_gap

%% drop_label
drop:

%% id_at_least
id >= @id@

%% id_at_most
id <= @id@

%% gap_below
gap < @limit@

%% form_choice
if (TSDLC_LIKELY(@condition@)) {
    @form@
} else {
    @others@
}

%% event_start

extern const struct tsdlc_layout @p@_layout_@n@;

TSDLC_INLINE void @p@_header_@n@(struct tsdlc_event *event, TSDLC_UNUSED @id_type@ id)
{
    TSDLC_UNUSED struct tsdlc_stream *stream = event->stream;
    TSDLC_UNUSED const uint64_t now = stream->packet.time, gap = event->gap;
    TSDLC_UNUSED uint8_t *base = event->base, *p;
    size_t at = event->at_bits;
    @slots@
    @header@
    event->at_bits = at;
}

/* Writes the header of an event for which the core has made room. */
TSDLC_SHARED struct tsdlc_stream *@p@_head_@n@(struct tsdlc_stream *stream, @id_type@ id)
{
    struct tsdlc_event event = tsdlc_event_at(stream, TSDLC_LOAD(stream->packet.at_bits));
    @p@_header_@n@(&event, id);
    stream->fields_bits = (uint32_t)event.at_bits;
    return stream;
}

TSDLC_SHARED TSDLC_COLD struct tsdlc_stream *@p@_retry_@n@(struct tsdlc_stream *stream, @id_type@ id, uint32_t need_bits)
{
    return tsdlc_stream_retry(stream, need_bits) ? @p@_head_@n@(stream, id) : NULL;
}

TSDLC_INLINE struct tsdlc_stream *@p@_enter_@n@(struct tsdlc_stream *to)
{
    @enter@
    @check_layout@
    return stream;
}

#if TSDLC_WANTS_SIZE
TSDLC_SHARED struct tsdlc_stream *@p@_start_@n@(struct tsdlc_stream *to, @id_type@ id, uint32_t need_bits)
{
    struct tsdlc_stream *stream = @p@_enter_@n@(to);
    if (!stream || !tsdlc_stream_prepare(stream, need_bits, tsdlc_stream_clock(stream)))
        return NULL;
    return @p@_head_@n@(stream, id);
}

TSDLC_INLINE bool @p@_begin_@n@(struct tsdlc_event *event, struct tsdlc_stream *to, @id_type@ id, uint32_t need_bits)
{
    struct tsdlc_stream *stream = @p@_start_@n@(to, id, need_bits);
    if (!stream)
        return false;
    *event = tsdlc_event_at(stream, stream->fields_bits);
    return true;
}
#else
@linkage@ bool @p@_begin_@n@(struct tsdlc_event *event, struct tsdlc_stream *to, @id_type@ id, uint32_t need_bits)
{
    struct tsdlc_stream *stream = @p@_enter_@n@(to);
    if (!stream || !tsdlc_event_begin(event, stream, need_bits, tsdlc_stream_clock(stream)))
        return false;
    @p@_header_@n@(event, id);
    return true;
}
#endif

%% enter_thread
struct tsdlc_stream *stream = to ? to : @p@_current[@n@];
if (TSDLC_UNLIKELY(!stream || !tsdlc_stream_try_enter(stream))) {
    stream = @p@_enter_slowly(to, @n@);
    if (!stream)
        return NULL;
}

%% enter_given
struct tsdlc_stream *stream = to ? to : TSDLC_LOAD(@p@_current);
if (!stream || !tsdlc_stream_enter(stream))
    return NULL;

%% check_layout
if (TSDLC_UNLIKELY(stream->layout != &@p@_layout_@n@)) {
    tsdlc_stream_drop(stream);
    return NULL;
}

%% own_header
{
    TSDLC_UNUSED const uint64_t now = stream->packet.time, gap = event.gap;
    TSDLC_UNUSED const @id_type@ id = @id@;
    @header@
}

%% load_packet_slots
{
    TSDLC_UNUSED const struct @p@_packet_fields *fields = @p@_fields_of(stream);
    @loads@
}

%% may_be_unused
(void)@name@;

%% event_function
@result@ @p@_write_@name@

%% write_event

@head@(@parameters@struct tsdlc_stream *stream)
{
    struct tsdlc_event event;
    TSDLC_UNUSED uint8_t *base, *p;
    TSDLC_UNUSED size_t at, end;
    @slots@
    @unused@
    if (!@p@_begin_@n@(&event, stream, @id@, @need@))
        return@result@;
    stream = event.stream;
    @checks@
@place@
    @body@
    tsdlc_event_commit(stream, at);
@exits@
}

%% place_event
    base = event.base;
    at = event.at_bits;

%% place_event_again
again:
    base = event.base;
    at = event.at_bits;
    end = tsdlc_stream_end_bits(stream);

%% return
    return@result@;

%% retry_event
full:
    tsdlc_event_keep_gap(&event);
    if (@p@_retry_@n@(stream, @id@, @need@)) {
        event = tsdlc_event_at(stream, stream->fields_bits);
        goto again;
    }
    return@result@;

%% drop_event
drop:
    tsdlc_stream_drop(stream);

%% default_stream
stream = stream ? stream : TSDLC_LOAD(@p@_current);

%% choose_stream
if (stream && stream->layout == &@p@_layout_@n@)
    @lead@@name@(@arguments@stream);
else

%% write_to_any_stream

@head@(@parameters@struct tsdlc_stream *stream)
{
    @default@
    @calls@
        @lead@@p@_into_@first@(@arguments@stream);
}
