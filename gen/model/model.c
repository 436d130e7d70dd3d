/* Questions about a finished model. */
#include "gen/model/model.h"

const struct tsdlc_field *tsdlc_field_with_role(const struct tsdlc_type *scope,
                                                enum tsdlc_role role)
{
    for (uint32_t i = 0; scope && i < scope->field_count; i++)
        if (scope->fields[i].role == role)
            return &scope->fields[i];
    return NULL;
}
