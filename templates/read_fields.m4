%# The statements that read fields, with the variables and slots of write_fields.m4. @to@ is where
%# a value goes, and @type@ its C type. `at` never passes `end`.

%% require_bits
if (TSDLC_UNLIKELY(end - at < @size@))
    return TSDLC_NOT_DECODED;

%% give_up
return TSDLC_NOT_DECODED;

%% skip_padding
at = (at + @align@ - 1) & ~(uint64_t)(@align@ - 1);
if (TSDLC_UNLIKELY(at > end))
    return TSDLC_NOT_DECODED;

%% skip_padding_to_fit
if (at % @align@ + @fit@ > @align@)
    at = (at + @align@ - 1) & ~(uint64_t)(@align@ - 1);
if (TSDLC_UNLIKELY(at > end))
    return TSDLC_NOT_DECODED;

%% read_run
p = base + at / 8;
@body@
at += @size@;

%% load_u8
p[@offset@]

m4_define(«LOAD», «
%% load_u$1$2
tsdlc_load_u$1$2(p + @offset@)
»)
FOR_EACH_WORD(«LOAD»)

%% load_bits
tsdlc_load_bits(@base@, @at@, @size@, @order@)

%% sign_extend
tsdlc_sign_extend(@value@, @size@)

%% float_from_bits
tsdlc_@type@_from_bits((uint@size@_t)@value@)

%% load_float
tsdlc_load_float(base, @at@, @exp_dig@, @mant_dig@, @order@)

%% assign
@to@ = (@type@)@value@;

%% keep_tid
body->record.tid = (uint64_t)@value@;

%% read_wide
tsdlc_read_wide(@to@, base, @at@, @size@, @order@);

%% read_text
@to@ = tsdlc_read_text(scratch, base + (@at@) / 8, @count@);
if (TSDLC_UNLIKELY(!@to@))
    return TSDLC_NOT_DECODED;

%% point_at_bytes
@to@ = (@type@)(base + (@at@) / 8);

%% read_words
tsdlc_copy_words(@to@, base + (@at@) / 8, (size_t)@count@, @bytes@, @order@);

%# Memory, named @items@, for the @count@ items of a flat array, which @body@ fills.
%% with_items
{
    @declaration@ = tsdlc_scratch_take(scratch, @count@, sizeof *@items@, end);
    if (TSDLC_UNLIKELY(!@items@))
        return TSDLC_NOT_DECODED;
    @to@ = @items@;
    @body@
}

%% no_items
@to@ = NULL;

%% read_string
@to@ = (const char *)base + at / 8;
at = tsdlc_skip_string(base, at, end);
if (TSDLC_UNLIKELY(at > end))
    return TSDLC_NOT_DECODED;

%% read_block
if (TSDLC_UNLIKELY(@count@ > end / @stride@ + 1 || @size@ > end - at))
    return TSDLC_NOT_DECODED;
@body@
at += @size@;

%% read_loop
for (uint64_t @index@ = 0; @index@ < @count@ && @items@ != 0; @index@++) {
    @body@
}

%# @body@ stores nothing in the @item@ that it is given. If one round takes no room, none does.
%% skip_elements
for (uint64_t @index@ = 0; @index@ < @count@; @index@++) {
    const uint64_t before_@index@ = at;
    TSDLC_UNUSED @item@[1];
    @body@
    if (at == before_@index@)
        break;
}

%% read_part

static uint64_t @name@(const uint8_t *base, uint64_t at, uint64_t end, @parameter@, uint64_t *shared, struct tsdlc_scratch *scratch)
{
    TSDLC_UNUSED const uint8_t *p;
    (void)base, (void)end, (void)value, (void)shared, (void)scratch;
    @body@
    return at;
}

%% call_read_part
at = @name@(base, at, end, @value@, shared, scratch);
if (TSDLC_UNLIKELY(at == TSDLC_NOT_DECODED))
    return at;

%% read_event

/* @event@ */
static uint64_t @p@_read_@n@(struct tsdlc_body *body, void *to, TSDLC_UNUSED struct tsdlc_scratch *scratch)
{
    TSDLC_UNUSED struct @p@_event *event = to;
    TSDLC_UNUSED const uint8_t *base = body->packet, *p;
    TSDLC_UNUSED uint64_t at = body->at_bits, end = body->end_bits;
    @slots@
    @body@
    return at;
}
