# shellcheck shell=bash
# package_flags PACKAGES: sets the array `flags` to what pkg-config gives, its escapes undone.
package_flags() {
    # shellcheck disable=SC2034 # for the caller
    mapfile -t flags < <(pkg-config --cflags --libs "$1" | xargs -n 1 printf '%s\n')
}
