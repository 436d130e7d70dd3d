/* A record as a line of Hermit's JSON. What tsdlc adds to a record is under its key "tsdlc". */
#ifndef TSDLC_TOOLS_ACCESS_STORE_JSON_RECORD_H
#define TSDLC_TOOLS_ACCESS_STORE_JSON_RECORD_H

#include "tools/access/model.h"
#include "tools/access/store/codec.h"

/* Leaves the line, with its newline, in codec->text. */
void access_json_write(struct codec *codec, const struct access_record *record);

/* Fills the record from codec->tree, and gives NULL or what is wrong. */
const char *access_json_read(struct codec *codec, struct access_record *record);

#endif
