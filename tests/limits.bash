# Running a command under limits, or among mock system files.

# limited OPTION SIZE COMMAND...: under that ulimit, and killed if it hangs.
limited() {
    (ulimit "$1" "$2" && exec timeout -s KILL 120 "${@:3}")
}

need_root() {
    ((EUID == 0)) || skip "not root"
}

# Sanitizers read /proc themselves.
need_private_mounts() {
    need_plain_build
    unshare --mount true 2>/dev/null || skip "cannot make a mount namespace"
}

# with_mounts SCRIPT COMMAND...: runs the command after the script, whose mounts no other process sees.
with_mounts() {
    unshare --mount sh -ec "$1"'; exec "$@"' sh "${@:2}"
}
