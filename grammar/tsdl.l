/* The tokens of TSDL (CTF 1.8, appendix C.1). The whole text is one buffer, and every rule that can
 * run far has a twin for when it is cut short, so scanning never goes back over a long token. */
%option reentrant bison-bridge bison-locations prefix="tsdlc_tsdl_"
%option extra-type="struct tsdlc_builder *"
%option 8bit batch never-interactive nodefault warn
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree

%{
#include "grammar/parser.h"

#define YYSTYPE TSDLC_TSDL_STYPE
#define YYLTYPE TSDLC_TSDL_LTYPE

/* Flex fails only for want of memory. */
#define YY_FATAL_ERROR(message) \
    ((void)yy_fatal_error, longjmp(*yyget_extra(yyscanner)->arena->on_exhaustion, 1))

#define YY_USER_ACTION *yylloc = advance(yyextra, (uint32_t)yyleng);

#define KEYWORD(token, word) return yylval->text = (word), (token)
#define REFUSE(rule, ...) \
    return tsdlc_report(yyextra->diagnostics, (rule), *yylloc, __VA_ARGS__), TOKEN_TSDLC_TSDL_error

static struct tsdlc_span advance(struct tsdlc_builder *builder, uint32_t len_bytes)
{
    builder->token = (struct tsdlc_span){builder->source, builder->offset_bytes, len_bytes};
    builder->offset_bytes += len_bytes;
    return builder->token;
}

static int open_bracket(struct tsdlc_builder *builder, char bracket)
{
    builder->brace_depth += bracket == '{';
    if (++builder->bracket_depth <= TSDLC_MAX_BRACKET_DEPTH)
        return bracket;
    tsdlc_report(builder->diagnostics, TSDLC_RULE_LIMIT, builder->token,
                 "this is nested more than 1000 deep");
    builder->has_stopped = true;
    return TOKEN_YYEOF;
}

static int close_bracket(struct tsdlc_builder *builder, char bracket)
{
    builder->brace_depth -= bracket == '}' && builder->brace_depth;
    builder->bracket_depth -= builder->bracket_depth > 0;
    return bracket;
}
%}

HEX4        [0-9a-fA-F]{4}
LETTER      [a-zA-Z_]|\\u{HEX4}|\\U{HEX4}{HEX4}
IN_STRING   [^"\\\r\n]|\\[^\r\n]
IN_QUOTES   [^'\\\r\n]|\\[^\r\n]
OPEN_COMMENT "/*"([^*]|\*+[^*/])*
/* Pasting brings no-break spaces and joining files brings byte order marks; neither shows. */
SPACE       [ \t\r\n\f\v]|\xc2\xa0|\xef\xbb\xbf

%%

%{
    yyextra->previous_token = yyextra->token;
%}

{SPACE}+                |
"//"[^\r\n]*            |
{OPEN_COMMENT}\*+"/"    ;
{OPEN_COMMENT}\**       REFUSE(TSDLC_RULE_SYNTAX, "this comment has no closing '*/'");

align           KEYWORD(TOKEN_ALIGN, "align");
const           KEYWORD(TOKEN_CONST, "const");
enum            KEYWORD(TOKEN_ENUM, "enum");
floating_point  KEYWORD(TOKEN_FLOATING_POINT, "floating_point");
integer         KEYWORD(TOKEN_INTEGER, "integer");
string          KEYWORD(TOKEN_STRING, "string");
struct          KEYWORD(TOKEN_STRUCT, "struct");
typealias       KEYWORD(TOKEN_TYPEALIAS, "typealias");
typedef         KEYWORD(TOKEN_TYPEDEF, "typedef");
variant         KEYWORD(TOKEN_VARIANT, "variant");

callsite|clock|env|event|stream|trace {
    KEYWORD(TOKEN_BLOCK, tsdlc_arena_text(yyextra->arena, yytext, (size_t)yyleng));
}
char|double|float|int|long|short|signed|unsigned|void|_Bool|_Complex|_Imaginary {
    KEYWORD(TOKEN_C_TYPE, tsdlc_arena_text(yyextra->arena, yytext, (size_t)yyleng));
}
{LETTER}({LETTER}|[0-9])* {
    yylval->text = tsdlc_arena_text(yyextra->arena, yytext, (size_t)yyleng);
    return TOKEN_IDENTIFIER;
}

[0-9][0-9a-zA-Z_]*(\.[0-9]+)? {
    yylval->number = tsdlc_scan_integer(yyextra, yytext);
    return TOKEN_NUMBER;
}
L?'{IN_QUOTES}*' {
    yylval->number = tsdlc_scan_character(yyextra, yytext);
    return TOKEN_NUMBER;
}
L?\"{IN_STRING}*\" {
    yylval->text = tsdlc_scan_string(yyextra, yytext);
    return TOKEN_TEXT;
}
L?'{IN_QUOTES}*     REFUSE(TSDLC_RULE_LITERAL, "this character constant has no closing quote");
L?\"{IN_STRING}*    REFUSE(TSDLC_RULE_LITERAL, "this string has no closing quote on its line");

[{(\[]          return open_bracket(yyextra, *yytext);
[})\]]          return close_bracket(yyextra, *yytext);
";"             return yyextra->brace_depth ? ';' : TOKEN_END;
":="            return TOKEN_IS;
"..."           return TOKEN_ELLIPSIS;
"->"            return '.';
[-+*.,:<>=]     return *yytext;

#[^\r\n]*       REFUSE(TSDLC_RULE_CHARACTER, "unexpected '#': TSDL has no preprocessor");
[\x80-\xff]+    REFUSE(TSDLC_RULE_CHARACTER, "only strings and comments may hold characters outside ASCII");
[!-~]           REFUSE(TSDLC_RULE_CHARACTER, "unexpected character '%c'", *yytext);
.               REFUSE(TSDLC_RULE_CHARACTER, "unexpected control character 0x%02x", (unsigned)*yytext);

<<EOF>>         *yylloc = advance(yyextra, 0); return TOKEN_YYEOF;

%%

void *yyalloc(yy_size_t size_bytes, yyscan_t scanner)
{
    return tsdlc_arena_array(yyget_extra(scanner)->arena, size_bytes, 1);
}

/* Only a stack of several buffers would grow, and there is one buffer. */
void *yyrealloc(void *memory, yy_size_t size_bytes, yyscan_t scanner)
{
    (void)memory, (void)size_bytes, (void)scanner;
    return NULL;
}

void yyfree(void *memory, yyscan_t scanner)
{
    (void)memory, (void)scanner;
}

struct tsdlc_entry *tsdlc_parse(struct tsdlc_arena *arena, const struct tsdlc_source *source,
                                struct tsdlc_diagnostics *diagnostics)
{
    struct tsdlc_builder builder = {.arena = arena, .source = source, .diagnostics = diagnostics};
    yyscan_t scanner;
    yylex_init_extra(&builder, &scanner);
    /* Flex writes into its buffer, and wants two NULs at the end. */
    char *buffer = TSDLC_NEW_ARRAY(arena, char, source->len_bytes + 2);
    yy_scan_buffer(memcpy(buffer, source->text, source->len_bytes), source->len_bytes + 2, scanner);
    tsdlc_tsdl_parse(scanner, &builder);
    return builder.entries;
}
