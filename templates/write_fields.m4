%# The statements that write fields. `at` and `end` are bit positions from `base`; `p` is the byte
%# in which a run starts. @at@ is a bit position, @offset@ counts bytes from `p`, @size@ counts bits,
%# and @order@ is true for big-endian.

%% require_room
if (!tsdlc_fits(at, @size@, end))
    goto full;

%% goto_drop
goto drop;

%% require_pointer
if (TSDLC_UNLIKELY(!@pointer@))
    goto drop;

%% require_elements
if (TSDLC_UNLIKELY(!@pointer@ && @count@ != 0))
    goto drop;

%% require_length
if (TSDLC_UNLIKELY((uint64_t)@value@ >> @size@))
    goto drop;

%% keep_low_bits
@slot@ = tsdlc_low_bits(@value@, @size@);

%% pad
at = tsdlc_append_padding(base, at, @align@);

%% pad_to_fit
if (at % @align@ + @fit@ > @align@)
    at = tsdlc_append_padding(base, at, @align@);

%% write_run
p = base + at / 8;
@body@
at += @size@;

%% store_u8
p[@offset@] = (uint8_t)@value@;

m4_define(«STORE», «
%% store_u$1$2
tsdlc_store_u$1$2(p + @offset@, (uint$1_t)@value@);
»)
FOR_EACH_WORD(«STORE»)

%# A bit field's part of a word, and the bits that earlier fields have put in its first byte.
%% piece_up
tsdlc_low_bits((uint64_t)@value@, @size@) << @shift@

%% piece_down
tsdlc_low_bits((uint64_t)@value@, @size@) >> @shift@

%% kept_bits_le
p[@offset@]

%% kept_bits_be
(p[@offset@] >> @rest@)

%% zero_bytes
TSDLC_MEMSET(p + @offset@, 0, @count@);

%% float_bits
tsdlc_@type@_bits(@value@)

%% append_bits
tsdlc_append_bits(base, @at@, @size@, @order@, (uint64_t)@value@);

%% append_wide
tsdlc_append_wide(base, @at@, @size@, @order@, @value@);

%% append_float
tsdlc_append_float(base, @at@, @exp_dig@, @mant_dig@, @order@, (double)@value@);

%% null_text
TSDLC_NULL_TEXT

%% no_text
""

%% text_or_none
tsdlc_text_or(@value@, "")

%% append_text
tsdlc_append_text(base + (@at@) / 8, tsdlc_text_or(@value@, @null_text@), (size_t)@count@);

%% append_words
tsdlc_copy_words(base + (@at@) / 8, @value@, (size_t)@count@, @bytes@, @order@);

%% append_words_or_zeros
if (@value@)
    tsdlc_copy_words(base + (@at@) / 8, @value@, (size_t)@count@, @bytes@, @order@);
else
    TSDLC_MEMSET(base + (@at@) / 8, 0, (size_t)@count@ * @bytes@);

%# The @pad@ whole bytes between an element and the one before.
%% pad_element
if (i > 0)
    TSDLC_MEMSET(base + (@at@) / 8 - @pad@, 0, @pad@);

%# @after@ is the room for the fixed-size steps that follow.
%% write_string
at = tsdlc_append_string(base, at, end, @after@, @value@);
if (TSDLC_UNLIKELY(at == TSDLC_NO_ROOM))
    goto full;

%% write_block
if (tsdlc_exceeds(@count@, @most@))
    goto drop;
if (!tsdlc_fits(at, (size_t)(@size@) + @after@, end))
    goto full;
@body@
at += (size_t)(@size@);

%% write_loop
for (uint64_t @index@ = 0; @index@ < @count@; @index@++) {
    @body@
}

%# For elements that can be empty: if one is, all are. @items@ counts the items of the flat array.
%% write_loop_while_moving
for (uint64_t @index@ = 0; @index@ < @count@ && @items@ != 0; @index@++) {
    const size_t before_@index@ = at;
    @body@
    if (at == before_@index@)
        break;
}

%# An element of an array; a row is one that is itself @length@ items of the flat array.
%% element
@array@[@index@]

%% element_or_zero
(@array@ ? @array@[@index@] : (@type@){0})

%% row
(@array@ + @index@ * @length@)

%% row_or_null
(@array@ ? @array@ + @index@ * @length@ : NULL)

%% write_part

TSDLC_SHARED size_t @name@(struct tsdlc_stream *stream, size_t at, size_t end, @parameter@, uint64_t *shared)
{
    TSDLC_UNUSED uint8_t *base = (uint8_t *)stream->options.buffer.bytes, *p;
    (void)end, (void)value, (void)shared;
    @body@
    return at;
@full@
@drop@
}

%% return_no_room
full:
    return TSDLC_NO_ROOM;

%% return_bad_value
drop:
    return TSDLC_BAD_VALUE;

%% call_write_part
at = @name@(stream, at, end, @value@, shared);
if (TSDLC_UNLIKELY(at == TSDLC_NO_ROOM))
    goto full;
if (TSDLC_UNLIKELY(at == TSDLC_BAD_VALUE))
    goto drop;

%# The values that the runtime gives.
%% magic_value
UINT32_C(0xc1fc1fc1)

%% uuid_value
tsdlc_stream_uuid(stream, @p@_schema_uuid)

%% stream_instance_id_value
stream->options.stream_instance_id

%% packet_time_value
stream->packet.time

%% packet_count_value
stream->packet_count

%% event_id_value
id

%% event_time_value
now

%% cpu_id_value
tsdlc_stream_cpu_id(stream)

%% pid_value
stream->options.pid

%% tid_value
stream->options.tid

%% procname_value
tsdlc_text_or(stream->options.procname, "")

%% packet_fields_value
(*fields)

%% note_late_field
tsdlc_note_late_field(stream, TSDLC_LATE_@name@, @at@, @size@, @order@);

%% note_clock_update
stream->gap_limit = 0; /* this field moves a reader's clock */
