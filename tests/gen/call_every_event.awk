# Reads a trace header and prints a call of each event, with values that suit its parameters.
/^(void|bool) app_write_.*\);$/ {
    name = $2
    sub(/^app_write_/, "", name)
    sub(/\(.*/, "", name)
    count = split(substr($0, index($0, "(") + 1), parameters, ", ")
    call = "APP_TRACE(" name
    for (i = 1; i < count; i++)
        call = call ", " (parameters[i] ~ /^const char \*[a-z]/ ? "\"text\"" : parameters[i] ~ /\*/ ? "zeros" : "1")
    print call ");"
}
