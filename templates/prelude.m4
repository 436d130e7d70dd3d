m4_divert(-1)
Read by m4 -P before each template, when tsdlc is built. A template is a list of fragments:

    %# what its slots are
    %% name
    C text with @slot@ holes

gen/emit fills the holes. @p@ is the prefix and @P@ the same in capitals, in every fragment. A line
that is only a hole goes if its value is empty, and a value of several lines takes the indentation
of its hole.

Quotes are characters that C does not use, and comments are off, so that # and ' are plain text.

m4_changequote(`«', `»')
m4_changecom()

FOR_EACH_WORD(«macro») calls macro(bits, order) for each whole word that has a byte order.
m4_define(«FOR_EACH_WORD», «$1(16, le)$1(32, le)$1(64, le)$1(16, be)$1(32, be)$1(64, be)»)

m4_divert(0)m4_dnl
