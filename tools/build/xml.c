#include "tools/build/xml.h"

#include <assert.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

/* XML 1.0 has no way to write most controls, U+FFFE or U+FFFF. Tabs and line ends are written as
 * references, which a parser does not normalise. */
static void print_text(FILE *out, const char *text, size_t len_bytes)
{
    for (size_t i = 0; i < len_bytes; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte && strchr("&<>\"\t\n\r", byte)) {
            fprintf(out, "&#%d;", byte);
        } else if (byte < ' ') {
            fputs(REPLACEMENT_CHARACTER, out);
        } else if (byte == 0xEF && (strncmp(text + i, "\xEF\xBF\xBE", 3) == 0 ||
                                    strncmp(text + i, "\xEF\xBF\xBF", 3) == 0)) {
            fputs(REPLACEMENT_CHARACTER, out);
            i += 2;
        } else {
            putc_unlocked(byte, out);
        }
    }
}

static void print_value(FILE *out, const json_t *value)
{
    if (json_is_string(value))
        print_text(out, json_string_value(value), json_string_length(value));
    else if (json_is_number(value))
        fprintf(out, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        fputc(json_is_true(value) ? '1' : '0', out);
}

static void start_line(struct xml *xml)
{
    fprintf(xml->out, "%s%*s", xml->in_tag ? ">\n" : "", 2 * xml->depth, "");
    xml->in_tag = false;
}

struct xml xml_start(FILE *out)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    return (struct xml){.out = out};
}

void xml_open(struct xml *xml, const char *element)
{
    assert((size_t)xml->depth < sizeof xml->open / sizeof *xml->open);
    start_line(xml);
    fprintf(xml->out, "<%s", element);
    xml->open[xml->depth++] = element;
    xml->in_tag = true;
}

void xml_close(struct xml *xml)
{
    xml->depth--;
    if (xml->in_tag)
        fputs("/>\n", xml->out);
    else
        fprintf(xml->out, "%*s</%s>\n", 2 * xml->depth, "", xml->open[xml->depth]);
    xml->in_tag = false;
}

void xml_attribute(struct xml *xml, const char *name, const char *text)
{
    fprintf(xml->out, " %s=\"", name);
    print_text(xml->out, text, strlen(text));
    fputc('"', xml->out);
}

void xml_json_attribute(struct xml *xml, const char *name, const json_t *value)
{
    if (!value || json_is_array(value) || json_is_object(value))
        return;
    fprintf(xml->out, " %s=\"", name);
    print_value(xml->out, value);
    fputc('"', xml->out);
}

void xml_json_leaf(struct xml *xml, const char *element, const json_t *value)
{
    start_line(xml);
    fprintf(xml->out, "<%s>", element);
    print_value(xml->out, value);
    fprintf(xml->out, "</%s>\n", element);
}

static void leaf_of_new(struct xml *xml, const char *element, json_t *value)
{
    xml_json_leaf(xml, element, value);
    json_decref(value);
}

void xml_leaf(struct xml *xml, const char *element, const char *text)
{
    leaf_of_new(xml, element, json_string(text));
}

void xml_number_leaf(struct xml *xml, const char *element, double value)
{
    leaf_of_new(xml, element, json_real(value));
}
