# Turns m4's output into C: a string T_NAME for each fragment (see prelude.m4), or with
# -v header=1 their declarations. A line "%file NAME PATH" adds NAME and the text of a
# source file to the list T_core_files.

function add(line,    i, c, escaped) {
    for (i = 1; i <= length(line); i++) {
        c = substr(line, i, 1)
        escaped = escaped (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
    }
    text = text (text == "" ? "" : "\\n\"") "\n    \"" escaped
}

function finish() {
    if (name != "")
        print header ? "extern const char T_" name "[];" : "const char T_" name "[] =" text "\";"
    name = text = ""
    blanks = 0
}

BEGIN {
    if (!header)
        print "#include \"gen/emit/fragments.h\"\n" \
              "#pragma GCC diagnostic ignored \"-Woverlength-strings\""
}
/^%#/ { next }
/^%% / { finish(); name = $2; next }
/^%file / {
    finish()
    while ((getline line < (srcdir "/" $3)) > 0)
        add(line)
    files = files "\n    \"" $2 "\"," text "\\n\","
    text = ""
    next
}
name == "" { next }
/^$/ { blanks++; next }
{
    for (; blanks > 0; blanks--)
        add("")
    add($0)
}
END {
    finish()
    print (header ? "extern " : "") "const char *const T_core_files[]" (header ? ";" : " = {" files "\n    0};")
}
