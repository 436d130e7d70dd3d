# Prints a schema that is large in one way.
#
# usage: awk -v shape=SHAPE -v n=SIZE -f schema.awk

function repeat(format, from, i) {
    for (i = from; i < n; i++)
        printf format "\n", i, i, i
}

function open_event() {
    print "event { name = e; fields := struct {"
}

function close_event() {
    print "}; };"
}

function event(fields) {
    open_event()
    print fields
    close_event()
}

# Each alias holds the one before it twice.
function double(first, i) {
    print "typedef " first " t0;"
    for (i = 1; i <= n; i++)
        print "typedef struct { t" i - 1 " a, b; } t" i ";"
}

BEGIN {
    if (shape == "events") {
        repeat("event { name = e%d; fields := struct { uint32_t a; string b; double c;" \
            " uint16_t n; uint8_t d[n]; }; };", 0)
    } else if (shape == "fields") {
        open_event()
        repeat("uint32_t f%d;", 0)
        close_event()
    } else if (shape == "sequences") {
        open_event()
        repeat("uint8_t n%d; uint8_t s%d[event.fields.n%d];", 0)
        close_event()
    } else if (shape == "aliases") {
        print "typedef uint8_t t0;"
        for (i = 1; i < n; i++)
            print "typealias t" i - 1 " := t" i ";"
        event("t" n - 1 " last;")
    } else if (shape == "variant-tags" || shape == "enum-labels") {
        open_event()
        print "enum : uint32_t {"
        repeat("l%d,", 0)
        print "} tag;"
        if (shape == "variant-tags") {
            print "variant <tag> {"
            repeat("uint8_t l%d;", 0)
            print "} v;"
        }
        close_event()
    } else if (shape == "identifier-length") {
        for (name = "x"; length(name) < n; name = name name)
            continue
        event("uint8_t " substr(name, 1, n) "; uint8_t s[" substr(name, 1, n) "];")
    } else if (shape == "stream-classes") {
        print "struct header { uint8_t id; uint64_t timestamp; };"
        repeat("stream { id = %d; event.header := struct header; };" \
            " event { name = e%d; stream_id = %d; };", 0)
    } else if (shape == "nested-structs") {
        open_event()
        repeat("struct {", 1)
        print "uint8_t x;"
        repeat("} s;", 1)
        close_event()
    } else if (shape == "nested-variants") {
        open_event()
        print "enum : uint8_t { v } tag;"
        repeat("variant <event.fields.tag> {", 1)
        print "uint8_t v;"
        repeat("} v;", 1)
        close_event()
    } else if (shape == "nested-arrays") {
        open_event()
        print "uint8_t a"
        repeat("[1]", 1)
        print ";"
        close_event()
    } else if (shape == "nested-aliases") {
        print "typedef uint8_t t1;"
        for (i = 2; i <= n; i++)
            print "typedef struct { t" i - 1 " a; } t" i ";"
        event("t" n " last;")
    } else if (shape == "nested-parentheses") {
        print "event { name ="
        repeat("(", 0)
        print "e"
        repeat(")", 0)
        print "; };"
    } else if (shape == "doubling") {
        double("struct { uint8_t s[n]; }")
        event("uint8_t n; t" n " all;")
    } else if (shape == "copies") {
        print "struct wide {"
        repeat("uint8_t f%d;", 0)
        print "};"
        repeat("event { name = e%d; fields := struct { struct wide w; uint8_t s[w.f0]; }; };", 0)
    } else {
        exit 2
    }
}
