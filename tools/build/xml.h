/* Writes indented XML in which any UTF-8 string stays text. Names are the caller's constants. */
#ifndef TSDLC_TOOLS_BUILD_XML_H
#define TSDLC_TOOLS_BUILD_XML_H

#include <jansson.h>
#include <stdbool.h>

struct xml {
    FILE *out;
    const char *open[8]; /* the elements that we are inside */
    int depth;
    bool in_tag;
};

struct xml xml_start(FILE *out);
void xml_open(struct xml *xml, const char *element);
void xml_close(struct xml *xml);

/* Each must follow xml_open or another attribute. Null is written as "", and a missing value, an
 * array or an object not at all. */
void xml_attribute(struct xml *xml, const char *name, const char *text);
void xml_json_attribute(struct xml *xml, const char *name, const json_t *value);

/* An element that holds only text. */
void xml_leaf(struct xml *xml, const char *element, const char *text);
void xml_json_leaf(struct xml *xml, const char *element, const json_t *value);
void xml_number_leaf(struct xml *xml, const char *element, double value);

#endif
