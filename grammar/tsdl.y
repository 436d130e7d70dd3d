/* The phrases of TSDL (CTF 1.8, appendix C.2). The parser keeps no table of type names: see
 * `struct tsdlc_specifiers`. Every body has the same entries, and the model says which of them
 * belong where, as it can say so in better words. */
%require "3.8"
%define api.pure full
%define api.prefix {tsdlc_tsdl_}
%define api.token.prefix {TOKEN_}
%define api.location.type {struct tsdlc_span}
%define parse.error custom
%define lr.type canonical-lr /* so that an error knows just which tokens could come next */
%define lr.default-reduction consistent
%locations
%expect 0
%param {void *scanner}
%parse-param {struct tsdlc_builder *builder}

%code requires {
#include "grammar/builder.h"
}

%union {
    const char *text;
    uint64_t number;
    struct { enum tsdlc_word_kind kind; const char *text; } word;
    struct tsdlc_word *words;
    struct tsdlc_expression *expression;
    struct tsdlc_specifier *specifier;
    struct tsdlc_specifiers *specifiers;
    struct tsdlc_enumerator *enumerator;
    struct tsdlc_declarator *declarator;
    struct tsdlc_entry *entry;
    struct { struct tsdlc_enumerator *first, *last; } enumerators;
    struct { struct tsdlc_declarator *first, *last; } declarators;
    struct { struct tsdlc_entry *first, *last; } entries;
}

%code {
int yylex(YYSTYPE *value, YYLTYPE *span, void *scanner);
static void yyerror(const YYLTYPE *span, void *scanner, struct tsdlc_builder *builder,
                    const char *message);

#define YYMAXDEPTH (16 * TSDLC_MAX_BRACKET_DEPTH)
#define YYMALLOC(size_bytes) tsdlc_arena_array(builder->arena, size_bytes, 1)
#define YYFREE(memory) ((void)(memory))

#define YYLLOC_DEFAULT(span, parts, count)                                                  \
    ((span) = YYRHSLOC(parts, (count) ? 1 : 0),                                             \
     (span).len_bytes = YYRHSLOC(parts, count).offset_bytes + YYRHSLOC(parts, count).len_bytes - \
                        (span).offset_bytes)

#define APPEND(list, node) \
    (*((list).last ? &(list).last->next : &(list).first) = (node), (list).last = (node))
#define EXPRESSION(kind_name, ...)  \
    tsdlc_build_expression(builder, \
                           (struct tsdlc_expression){.kind = TSDLC_EXPRESSION_##kind_name, __VA_ARGS__})
#define SPECIFIER(span, kind, tag) tsdlc_build_specifier(builder, span, TSDLC_SPECIFIER_##kind, tag)

static struct tsdlc_specifier *with_body(struct tsdlc_specifier *specifier, struct tsdlc_entry *body)
{
    specifier->has_body = true;
    specifier->body = body;
    return specifier;
}

static struct tsdlc_declarator *with_width(struct tsdlc_declarator *declarator,
                                           struct tsdlc_expression *bits)
{
    declarator->bits = bits;
    if (!declarator->name)
        declarator->span = bits->span;
    return declarator;
}

static struct tsdlc_enumerator *enumerator(struct tsdlc_builder *builder, const char *label,
                                           struct tsdlc_span span, struct tsdlc_expression *low,
                                           struct tsdlc_expression *high)
{
    struct tsdlc_enumerator *node = TSDLC_NEW(builder->arena, struct tsdlc_enumerator);
    *node = (struct tsdlc_enumerator){label, span, low, high, NULL};
    return node;
}
}

%token <text> IDENTIFIER TEXT
%token <text> ALIGN BLOCK C_TYPE CONST ENUM FLOATING_POINT INTEGER STRING STRUCT TYPEALIAS TYPEDEF VARIANT
%token <number> NUMBER
%token IS ELLIPSIS
%token END /* a semicolon outside all braces, where parsing resumes after an error */

%type <text> name tag label
%type <word> word
%type <words> key stars
%type <expression> expression postfix primary length alignment selector
%type <specifier> specifier scalar enum_head
%type <specifiers> specifiers container_words
%type <enumerator> enumerator labels
%type <enumerators> enumerators
%type <declarator> declarator named unnamed headless first_member member
%type <declarators> members
%type <entry> top_entry entry declaration body
%type <entries> top_entries entries

/* In `enum e :`, a container follows rather than the width of an unnamed bit field. */
%precedence ENUM
%precedence ':'

%%

file: top_entries { builder->entries = $1.first; };

top_entries
    : %empty                        { $$.first = $$.last = NULL; }
    | top_entries top_entry END     { $$ = $1; APPEND($$, $2); }
    | top_entries error END         { $$ = $1; yyerrok; }
    ;

top_entry
    : declaration
    | BLOCK body    { $$ = tsdlc_build_entry(builder, @1, TSDLC_ENTRY_BLOCK, $1); $$->body = $2; }
    ;

body: '{' entries '}' { $$ = $2.first; };

entries
    : %empty            { $$.first = $$.last = NULL; }
    | entries entry ';' { $$ = $1; APPEND($$, $2); }
    ;

entry
    : declaration
    | key '=' expression {
        $$ = tsdlc_build_entry(builder, @1, TSDLC_ENTRY_VALUE, tsdlc_join_words(builder, $1, '.'));
        $$->value = $3;
    }
    | key '=' expression body {
        tsdlc_report(builder->diagnostics, TSDLC_RULE_SYNTAX, @2,
                     "'=' takes a number, a string or a name; a type is given with ':='");
        $$ = tsdlc_build_entry(builder, @1, TSDLC_ENTRY_VALUE, tsdlc_join_words(builder, $1, '.'));
        $$->value = $3;
        (void)$4;
    }
    | key IS specifiers headless {
        $$ = tsdlc_build_entry(builder, @1, TSDLC_ENTRY_TYPE, tsdlc_join_words(builder, $1, '.'));
        tsdlc_set_type(builder, $$, $3, $4);
    }
    ;

key
    : name          { $$ = tsdlc_build_word(builder, NULL, $1); }
    | key '.' name  { $$ = tsdlc_build_word(builder, $1, $3); }
    ;

name
    : IDENTIFIER | ALIGN | BLOCK | C_TYPE | CONST | ENUM | FLOATING_POINT | INTEGER | STRING
    | STRUCT | TYPEALIAS | TYPEDEF | VARIANT
    ;

/* Expressions */

expression
    : postfix       { $$ = tsdlc_build_unary(builder, @$, 0, $1); }
    | '+' postfix   { $$ = tsdlc_build_unary(builder, @$, '+', $2); }
    | '-' postfix   { $$ = tsdlc_build_unary(builder, @$, '-', $2); }
    ;

postfix
    : primary
    | postfix '.' name              { $$ = tsdlc_build_member(builder, $1, $3); }
    | postfix '[' expression ']'    { $$ = $1; $$->kind = TSDLC_EXPRESSION_OTHER; (void)$3; }
    ;

primary
    : name                  { $$ = EXPRESSION(PATH, .text = $1); }
    | NUMBER                { $$ = EXPRESSION(INTEGER, .magnitude = $1); }
    | TEXT                  { $$ = EXPRESSION(STRING, .text = $1); }
    | '(' expression ')'    { $$ = $2; }
    ;

/* Declarations */

declaration
    : specifiers members { $$ = tsdlc_build_declaration(builder, $1, $2.first); }
    | TYPEALIAS specifiers headless IS specifiers members {
        $$ = tsdlc_build_entry(builder, @1, TSDLC_ENTRY_ALIAS, $1);
        tsdlc_set_aliases(builder, tsdlc_set_type(builder, $$, $2, $3), $5, $6.first);
    }
    ;

specifiers
    : word                  { $$ = tsdlc_add_word(builder, NULL, @1, $1.kind, $1.text); }
    | specifier             { $$ = tsdlc_add_specifier(builder, NULL, $1); }
    | specifiers word       { $$ = tsdlc_add_word(builder, $1, @2, $2.kind, $2.text); }
    | specifiers specifier  { $$ = tsdlc_add_specifier(builder, $1, $2); }
    ;

word
    : IDENTIFIER    { $$.kind = TSDLC_WORD_IDENTIFIER; $$.text = $1; }
    | C_TYPE        { $$.kind = TSDLC_WORD_TYPE; $$.text = $1; }
    | CONST         { $$.kind = TSDLC_WORD_CONST; $$.text = $1; }
    | TYPEDEF       { $$.kind = TSDLC_WORD_TYPEDEF; $$.text = $1; }
    ;

specifier
    : scalar
    | STRING                            { $$ = SPECIFIER(@1, STRING, NULL); }
    | STRING body                       { $$ = with_body(SPECIFIER(@1, STRING, NULL), $2); }
    | STRUCT IDENTIFIER alignment       { $$ = SPECIFIER(@1, STRUCT, $2); $$->argument = $3; }
    | STRUCT tag body alignment         { $$ = with_body(SPECIFIER(@1, STRUCT, $2), $3); $$->argument = $4; }
    | VARIANT IDENTIFIER selector       { $$ = SPECIFIER(@1, VARIANT, $2); $$->argument = $3; }
    | VARIANT IDENTIFIER selector body  { $$ = with_body(SPECIFIER(@1, VARIANT, $2), $4); $$->argument = $3; }
    | VARIANT selector body             { $$ = with_body(SPECIFIER(@1, VARIANT, NULL), $3); $$->argument = $2; }
    | ENUM IDENTIFIER %prec ENUM        { $$ = SPECIFIER(@1, ENUM, $2); }
    | enum_head '{' labels '}'          { $$ = with_body($1, NULL); $$->enumerators = $3; }
    ;

scalar
    : INTEGER body          { $$ = with_body(SPECIFIER(@1, INTEGER, NULL), $2); }
    | FLOATING_POINT body   { $$ = with_body(SPECIFIER(@1, FLOAT, NULL), $2); }
    ;

tag
    : %empty { $$ = NULL; }
    | IDENTIFIER
    ;

alignment
    : %empty                    { $$ = NULL; }
    | ALIGN '(' expression ')'  { $$ = $3; }
    ;

selector
    : %empty                { $$ = NULL; }
    | '<' expression '>'    { $$ = $2; }
    | '<' '>'               { $$ = EXPRESSION(EMPTY, .span = @$); }
    ;

enum_head
    : ENUM tag                              { $$ = SPECIFIER(@1, ENUM, $2); }
    | ENUM ':' scalar                       { $$ = SPECIFIER(@1, ENUM, NULL); $$->container = $3; }
    | ENUM IDENTIFIER ':' scalar            { $$ = SPECIFIER(@1, ENUM, $2); $$->container = $4; }
    | ENUM ':' container_words              { $$ = SPECIFIER(@1, ENUM, NULL); $$->container = tsdlc_build_type(builder, $3); }
    | ENUM IDENTIFIER ':' container_words   { $$ = SPECIFIER(@1, ENUM, $2); $$->container = tsdlc_build_type(builder, $4); }
    ;

container_words
    : word                  { $$ = tsdlc_add_word(builder, NULL, @1, $1.kind, $1.text); }
    | container_words word  { $$ = tsdlc_add_word(builder, $1, @2, $2.kind, $2.text); }
    ;

labels
    : %empty            { $$ = NULL; }
    | enumerators       { $$ = $1.first; }
    | enumerators ','   { $$ = $1.first; }
    ;

enumerators
    : enumerator                    { $$.first = $$.last = $1; }
    | enumerators ',' enumerator    { $$ = $1; APPEND($$, $3); }
    ;

enumerator
    : label                                     { $$ = enumerator(builder, $1, @1, NULL, NULL); }
    | label '=' expression                      { $$ = enumerator(builder, $1, @1, $3, NULL); }
    | label '=' expression ELLIPSIS expression  { $$ = enumerator(builder, $1, @1, $3, $5); }
    ;

label: name | TEXT;

/* Declarators. The first of a list is headless: its name, if it leads, is among the specifiers. */

members
    : first_member          { $$.first = $$.last = $1; }
    | members ',' member    { $$ = $1; APPEND($$, $3); }
    ;

first_member
    : headless
    | headless ':' expression   { $$ = with_width($1, $3); }
    ;

member
    : declarator
    | declarator ':' expression { $$ = with_width($1, $3); }
    ;

declarator: named | headless;

headless
    : unnamed
    | stars unnamed { $$ = tsdlc_add_stars(builder, $2, $1); }
    | stars named   { $$ = tsdlc_add_stars(builder, $2, $1); }
    ;

named
    : IDENTIFIER    { $$ = tsdlc_build_declarator(builder, @1, $1); }
    | named length  { $$ = tsdlc_add_length(builder, $1, $2); }
    ;

unnamed
    : %empty                { $$ = tsdlc_build_declarator(builder, @$, NULL); }
    | '(' declarator ')'    { $$ = $2; }
    | unnamed length        { $$ = tsdlc_add_length(builder, $1, $2); }
    ;

length
    : '[' expression ']'    { $$ = $2; }
    | '[' ']'               { $$ = EXPRESSION(EMPTY, .span = @$); }
    ;

stars
    : '*'           { $$ = tsdlc_build_word(builder, NULL, "*"); }
    | stars '*'     { $$ = tsdlc_build_word(builder, $1, "*"); }
    | stars CONST   { $$ = tsdlc_build_word(builder, $1, $2); }
    ;

%%

/* Called only when the parser's stack is full, which the scanner's limit on brackets forestalls. */
static void yyerror(const YYLTYPE *span, void *scanner, struct tsdlc_builder *builder,
                    const char *message)
{
    (void)scanner;
    tsdlc_report(builder->diagnostics, TSDLC_RULE_LIMIT, *span, "%s", message);
}

/* Of all that could come next, what was most likely meant. */
static const char *describe_expected(const bool expected[YYNTOKENS])
{
    static const char *const closers[] = {"';'", "')'", "']'", "'>'"};
    if (expected[YYSYMBOL_NUMBER])
        return "a number, a string or a name";
    if (expected[YYSYMBOL_YYEOF])
        return "a block, such as 'event', or a type declaration";
    if (expected[YYTRANSLATE('}')])
        return expected[YYSYMBOL_TEXT]         ? "a label or '}'"
               : expected[YYSYMBOL_IDENTIFIER] ? "a declaration or '}'"
                                               : "',' or '}'";
    if (expected[YYSYMBOL_END])
        return "';'";
    for (size_t i = 0; i < sizeof closers / sizeof *closers; i++)
        if (expected[YYTRANSLATE((int)closers[i][1])])
            return closers[i];
    if (expected[YYSYMBOL_IS])
        return expected[YYTRANSLATE('=')] ? "'=' or ':='" : "':='";
    if (expected[YYTRANSLATE('{')])
        return "'{'";
    if (expected[YYTRANSLATE('(')])
        return "'('";
    return expected[YYSYMBOL_INTEGER] && !expected[YYSYMBOL_BLOCK] ? "a type" : "a name";
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner,
                                 struct tsdlc_builder *builder)
{
    (void)scanner;
    if (builder->has_stopped)
        return 0;
    yysymbol_kind_t symbols[YYNTOKENS];
    bool expected[YYNTOKENS] = {false};
    for (int i = yypcontext_expected_tokens(context, symbols, YYNTOKENS); i > 0; i--)
        expected[symbols[i - 1]] = true;

    struct tsdlc_span span = *yypcontext_location(context);
    const char *found = builder->source->text + span.offset_bytes;
    int len_bytes = span.len_bytes < 80 ? (int)span.len_bytes : 80;
    /* In `int struct;` the parser objects only to what follows the keyword. */
    if (expected[YYTRANSLATE('{')] && tsdlc_report_keyword(builder, builder->previous_token))
        return 0;
    if (yypcontext_token(context) == YYSYMBOL_YYEOF)
        tsdlc_report(builder->diagnostics, TSDLC_RULE_SYNTAX, builder->previous_token,
                     "expected %s after this, but the text ends", describe_expected(expected));
    else if (!expected[YYSYMBOL_IDENTIFIER] || !tsdlc_report_keyword(builder, span))
        tsdlc_report(builder->diagnostics, TSDLC_RULE_SYNTAX, span, "expected %s, but found '%.*s'",
                     describe_expected(expected), len_bytes, found);
    return 0;
}
