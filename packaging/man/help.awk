# Turns one command's --help into roff. That is a usage line, then paragraphs, in which an indented
# line is an option or a command with its meaning after two spaces, or else an example.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function start_paragraph() {
    if (wants_paragraph)
        print ".PP"
    wants_paragraph = 0
}

NR == 1 {
    if (!skips_usage)
        print escaped($0)
    next
}
/^$/ { wants_paragraph = !skips_usage || NR > 2; in_item = 0; next }
/^commands:$/ { listing = 1; next }
in_item && /^    / && !/^ +--?[a-z-]+( [^ ]+)?  / { sub(/^ +/, ""); print escaped($0); next }
/^ +-/ || listing {
    sub(/^ +/, "")
    gap = index($0 "  ", "  ")
    print (listing ? ".TP 12" : ".TP") "\n\\fB" escaped(substr($0, 1, gap - 1)) "\\fR"
    meaning = substr($0, gap)
    sub(/^ +/, "", meaning)
    print escaped(meaning)
    in_item = wants_paragraph = 1
    next
}
/^ / { start_paragraph(); print ".EX\n" escaped($0) "\n.EE"; next }
{ start_paragraph(); in_item = 0; print escaped($0) }
