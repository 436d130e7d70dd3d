# shellcheck shell=bash
# shellcheck disable=SC2016 # single quotes are for jq and the recorded shells
# What the recorder writes. The expected accesses are worked out from the format's rules.

# shellcheck source=tests/access/common
. "$SRCDIR/tests/access/common"

# expect_scene NAME: its calls are those on standard input.
expect_scene() {
    make_subject
    record trace ./subject "$1"
    expect_whole trace
    "$TSDLC" access export trace | python3 "$SRCDIR/tests/access/brief.py" >calls
    diff -u - calls
}

# The digests are the format's own examples: ping and a newline, 'a', and 65,536 zeros.
test_files_cursors_ranges_and_digests() {
    expect_scene files <<'EOF'
openat: fd.open(3 o1 data) +entry.create(data)
write: fd.use(3 o1) open_file.write(o1) file_contents.write(i1) memory.syscall_read(10)
lseek: fd.use(3 o1) open_file.seek(o1)
read: fd.use(3 o1) open_file.read(o1) file_contents.read(i1) memory.syscall_write(5) returned(5 1374823180752255481)
pread64: fd.use(3 o1) file_contents.read(i1 5-10) memory.syscall_write(5) returned(5 1374823180752255481)
pread64: fd.use(3 o1) file_contents.read(i1 50-114)
preadv: fd.use(3 o1) file_contents.read(i1 5-10) memory.syscall_write(2) memory.syscall_write(3) returned(5 1374823180752255481)
preadv: fd.use(3 o1) file_contents.read(i1 50-50)
pwritev2: fd.use(3 o1) open_file.write(o1) file_contents.write(i1) memory.syscall_read(2) memory.syscall_read(20)
ftruncate: fd.use(3 o1) file_contents.write(i1)
ftruncate: fd.use(3 o1) file_contents.write(i1)
pread64: fd.use(3 o1) file_contents.read(i1 0-70000) memory.syscall_write(70000) returned(70000 16934947671703429925)
memfd_create: fd.open(4 o2)
sendfile: fd.use(4 o2) open_file.write(o2) file_contents.write(i2) fd.use(3 o1) open_file.read(o1) file_contents.read(i1)
copy_file_range: fd.use(3 o1) file_contents.read(i1) fd.use(4 o2) file_contents.write(i2)
fsync: fd.use(3 o1)
epoll_create1: fd.open(5 o3)
epoll_ctl: fd.use(5 o3) fd.use(3 o1)
dup: fd.use(3 o1) fd.dup(6 o1 3)
dup3: fd.use(4 o2) fd.close(6 o1) fd.dup(6 o2 4)
fcntl: fd.use(3 o1) fd.dup(20 o1 3)
close_range: fd.close(5 o3) fd.close(6 o2) fd.close(20 o1)
close: fd.close(6)
read:
EOF
    expect_equal "$(query trace '[.[].accesses[]? | select(.op == "write") | .inode // empty][0]')" \
        "$(stat -c %i data)"
}

test_pipes_sockets_and_passed_descriptors() {
    expect_scene channels <<'EOF'
pipe2: fd.open(3 o1) fd.open(4 o2)
write: fd.use(4 o2) channel.write(pipe c1) memory.syscall_read(5)
read: fd.use(3 o1) channel.read(pipe c1) memory.syscall_write(5) returned(5 1374823180752255481)
socketpair: fd.open(5 o3) fd.open(6 o4)
sendmsg: fd.use(5 o3) channel.write(datagram_socket c2) memory.syscall_read(5)
recvmsg: fd.use(6 o4) channel.read(datagram_socket c2) fd.open(7 o5) memory.syscall_write(5) returned(5 1374823180752255481)
shutdown: fd.use(5 o3) channel.shutdown(datagram_socket c2)
eventfd2: fd.open(8 o6)
write: fd.use(8 o6) channel.write(eventfd) memory.syscall_read(8)
dup3: fd.use(8 o6) fd.close(4 o2) channel.close(pipe c1) fd.dup(4 o6 8)
close: fd.close(7 o5) channel.close(pipe c1)
mknodat: +entry.create(fifo)
openat: fd.open(7 o7 fifo) +entry.read(fifo)
write: fd.use(7 o7) channel.write(fifo c3) memory.syscall_read(1)
read: fd.use(7 o7) channel.read(fifo c3) memory.syscall_write(1) returned(1 12638187200555641996)
EOF
}

test_connections_splices_and_pidfds() {
    expect_scene connections <<'EOF'
socket: fd.open(3 o1)
socket: fd.open(4 o2)
bind: fd.use(3 o1) +entry.create(server)
listen: fd.use(3 o1)
connect: fd.use(4 o2) +entry.read(server)
accept4: fd.use(3 o1) fd.open(5 o3)
sendmmsg: fd.use(4 o2) channel.write(seqpacket_socket) memory.syscall_read(2) memory.syscall_read(3)
recvmmsg: fd.use(5 o3) channel.read(seqpacket_socket) memory.syscall_write(2) memory.syscall_write(3) returned(5 1374823180752255481)
pipe2: fd.open(6 o4) fd.open(7 o5)
openat: fd.open(8 o6 /dev/fd/7) +entry.read(/dev/fd/7)
writev: fd.use(8 o6) channel.write(pipe c1) memory.syscall_read(2) memory.syscall_read(3)
pipe2: fd.open(9 o7) fd.open(10 o8)
tee: fd.use(6 o4) channel.read(pipe c1) fd.use(10 o8) channel.write(pipe c2)
memfd_create: fd.open(11 o9)
splice: fd.use(9 o7) channel.read(pipe c2) fd.use(11 o9) file_contents.write(i1)
pidfd_open: fd.open(12 o10)
pidfd_send_signal: fd.use(12 o10) lifetime.signal(process 0)
tkill: lifetime.signal(thread 0)
EOF
}

test_entries_through_links_renames_and_directories() {
    expect_scene entries <<'EOF'
newfstatat: +entry.read(dir/sub/file) +entry.read(dir)
mkdirat: +entry.create(dir)
mkdirat: +entry.read(dir)
openat: fd.open(3 o1 dir) +entry.read(dir)
openat: fd.open(4 o2 dir/file) +entry.create(dir/file)
symlinkat: +entry.create(link)
symlinkat: +entry.create(dir/alias)
openat: fd.open(5 o3 dir/file) +entry.read(dir/alias) +entry.read(link) +entry.read(dir/file) +entry.read(link) +file_contents.write(i1)
chdir: +entry.read(link) +entry.read(dir)
fchmodat: +entry.write(dir/file)
renameat: +entry.remove(dir) +entry.create(moved)
linkat: +entry.read(moved/file) +entry.create(moved/caf\xe9)
unlinkat: +entry.remove(moved/file)
unlinkat: +entry.read(dir/file) +entry.read(link) +entry.read(dir)
EOF
}

test_mappings_and_futexes() {
    expect_scene mappings <<'EOF'
mmap: memory.map(2p)
mprotect: memory.protect(1p)
madvise: memory.advise(1p)
futex: futex.wake(Private w1)
futex: futex.wait(Private w1)
futex: futex.wake(Private w1) futex.requeue_target(Private w2)
futex: futex.wake(Private w1) futex.modify_wake(Private w2)
futex: futex.lock(Private w1)
futex: futex.unlock(Private w1)
mremap: memory.unmap(1p) memory.map(1p)
munmap: memory.unmap(2p)
munmap:
memfd_create: fd.open(3 o1)
ftruncate: fd.use(3 o1) file_contents.write(i1)
mmap: fd.use(3 o1) memory.map(1p) +file_contents.write(i1 0-16)
futex: futex.wake(Shared w3)
EOF
}

test_timers() {
    # FNV-1a of 32 zeros, and of the 64-bit 1 that counts a timer's expiries.
    local zeros=901300984310592933 one=9929646806074584996
    expect_scene timers <<EOF
timer_create: timer.create(posix t1)
timer_settime: timer.set(posix t1)
timer_gettime: timer.get(posix t1) memory.syscall_write(32) returned(32 $zeros)
timer_getoverrun: timer.get(posix t1)
timer_delete: timer.delete(posix t1)
setitimer: timer.set(interval t2)
getitimer: timer.get(interval t2) memory.syscall_write(32) returned(32 $zeros)
timerfd_create: fd.open(3 o1) timer.create(fd t3)
timerfd_settime: fd.use(3 o1) timer.set(fd t3)
read: fd.use(3 o1) timer.read(fd t3) memory.syscall_write(8) returned(8 $one)
timerfd_gettime: fd.use(3 o1) timer.get(fd t3) memory.syscall_write(32) returned(32 $zeros)
EOF
}

test_exec_from_a_thread_keeps_only_inherited_descriptors() {
    expect_scene before_exec <<'EOF'
openat: fd.open(3 o1 closed) +entry.create(closed)
openat: fd.open(4 o2 kept) +entry.create(kept)
fcntl: fd.use(3 o1) fd.dup(9 o1 3)
write: fd.use(9)
write: fd.use(4 o2) open_file.write(o2) file_contents.write(i1) memory.syscall_read(1)
EOF
    expect_equal "$(query trace '.[] | select(.tsdlc.program) | [.tid == .pid, .post, .tsdlc.program.argv[1]]')" \
        '[true,null,"before_exec"]'$'\n''[false,null,"after_exec"]'
}

test_edges_join_the_right_calls() {
    make_subject
    (ulimit -c 0 && record trace ./subject edges)
    expect_whole trace
    query trace '. as $all | def at($event): first($all[] | select([.pre, .post, .event] | index($event))) |
            .sysno // "signal \(.signo)" | sub("clone3"; "clone");
        .[] | select(.edge) | "\(.edge): \(at(.from.event)) -> \(if .edge == "create" then "first" else at(.to.event) end)"' |
        tr -d '"' >edges
    diff -u - edges <<'EOF'
create: clone -> first
futex_wake: futex -> futex
exit_join: exit -> futex
signal: tgkill -> signal 10
signal: kill -> signal 12
signal: timer_settime -> signal 14
create: clone -> first
child_exit: signal 11 -> waitid
EOF
    query trace '.[] | select(.signo) | [.signo, .addr, .sender.tid == .tid, .observed_disposition]' >signals
    diff -u - signals <<'EOF'
[10,null,true,"handler"]
[12,null,true,"ignored"]
[14,null,false,"handler"]
[11,16,false,"default"]
EOF
}

test_a_group_kill_reaches_each_member() {
    record trace setsid -w sh -c 'trap "" USR1; sleep 30 & kill -USR1 0; kill $!; wait'
    expect_equal "$(query trace 'first(.[] | select(.sysno == "kill")) | [.accesses[] | .target | keys[0]]')" \
        '["process_group","process","process"]'
}

test_calls_and_results_are_those_that_strace_sees() {
    need strace
    seq 20000 >input
    local job=(sort -r --parallel=1 -o output input)
    strace -o seen -e "trace=$("$TSDLC" access record --list-calls | sed 's/^/?/' | paste -sd,)" "${job[@]}"
    rm output
    record trace "${job[@]}"
    # Addresses differ, and strace starts at the exec that succeeds.
    sed -nE 's/^([a-z0-9_]+)\(.*\) += (-1|[0-9]+|0x|\?).*/\1 \2/p' seen | sed 1d |
        grep -v '^mmap\|^fcntl' >expected
    query trace '.[(map(.tsdlc.program != null) | index(true)) + 1:][] | select(.sysno) |
        "\(.sysno) \(.result | if . == null then "?" elif . < 0 then -1 else . end)"' |
        tr -d '"' | grep -v '^mmap\|^fcntl' >got
    (($(wc -l <got) > 50)) || fail "too few calls"
    diff -u expected got
}

test_the_order_of_racing_writes_is_the_true_one() {
    make_subject
    record trace --output-bytes -- sh -c './subject append a & ./subject append b; wait' >written
    expect_equal "$(query trace 'map(select(.out_bytes)) | sort_by(.pre) | map(.out_bytes) | add' | tr -d '"')" \
        "$(od -An -v -tx1 written | tr -d ' \n')"
}

test_data_is_kept_only_as_digests() {
    echo hunter2hunter2hunter2hunter2 >secret
    record trace sh -c 'read -r word <secret; echo "$word"; cat secret | sort' >/dev/null
    expect_no_text trace/stream hunter
    expect_equal "$(query trace 'map(select(.out_bytes)) | length')" 0
    expect_equal "$(query trace 'map(select(.sysno == "close") | .args[1:][]) | unique')" '[0]'
    record with --output-bytes -- sh -c 'printf ping >&2; printf %0300d 0; printf no 3>file >&3' &>/dev/null
    expect_equal "$(query with 'map(.out_bytes // empty | .[:8] + " \(length / 2)")[:2]')" \
        '["70696e67 4","30303030 256"]'
}

test_the_trace_is_ctf() {
    need babeltrace2
    record trace sh -c 'echo a | cat >file'
    local records
    records=$("$TSDLC" access export trace | wc -l)
    babeltrace2 trace >printed
    expect_equal "$(wc -l <printed)" "$records"
    expect_text printed "path = \"$PWD/file\""
}

test_a_new_file_never_takes_an_old_one_s_number() {
    record trace sh -c 'for i in 1 2 3; do echo >file; echo >>file; rm file; done'
    expect_equal "$(query trace 'map(select(.sysno == "write").accesses[].inode // empty) | group_by(.) | map(length)')" '[2,2,2]'
}
