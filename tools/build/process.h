/* Runs a command so that neither it nor our caller can tell that we stand between them. */
#ifndef TSDLC_TOOLS_BUILD_PROCESS_H
#define TSDLC_TOOLS_BUILD_PROCESS_H

#include <sys/types.h>
#include <tsdlc/snippet.h>

struct build_outcome {
    int result;      /* as a shell gives it: the exit code, 128 + a signal, or 126 or 127 */
    int start_errno; /* why it could not be started, or 0 */
    struct tsdlc_snippet_usage usage;
};

struct build_process {
    pid_t pid; /* below 0 if there is none */
    int start_errno;
};

/* Keeps a closed pipe or a file size limit from killing us. Commands still get the dispositions
 * that we were started with. Call it once, before anything else here. */
void build_shield_signals(void);

/* Starts the command, which dies if we do. `streams`, unless NULL, holds descriptors for its
 * standard output and error, or -1 to leave one alone. With `forwards_signals`, those sent to us
 * go to it from now on, until build_stop_forwarding. */
struct build_process build_start(const char *const *argv, const int streams[2],
                                 bool forwards_signals);
struct build_outcome build_wait(struct build_process process);
void build_stop_forwarding(void);

/* Ends this process by that signal, leaving no core file of its own. */
void build_die_by(int signal_number);

#endif
