"""Becomes a program, on a simulation of a more restricted Linux. For x64 only.

restricted.py docker <argv>          refuses what Docker's default seccomp profile refuses of the calls that a backend needs
restricted.py docker+ptrace <argv>   the same with `--cap-add SYS_PTRACE`
restricted.py linux-6.8 <log> <argv> reports Landlock ABI 4, which has no scopes. A signal to every process is not sent,
                                     but noted in the log.
"""
import ctypes
import errno
import os
import struct
import sys

libc = ctypes.CDLL(None, use_errno=True)
CLONE, KILL, MOUNT, UNSHARE, SETNS, CLONE3, PIDFD_GETFD, LANDLOCK_CREATE_RULESET = 56, 62, 165, 272, 308, 435, 438, 444
LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
ALLOW, TRACE, FAIL = 0x7FFF0000, 0x7FF00000, 0x00050000
NEW_NAMESPACE = 0x7E020000
CONTINUE, PEEK, POKE, SEIZE, LISTEN = 7, 3, 6, 0x4206, 0x4208
RESULT_REGISTER, CALL_REGISTER = 80, 120


def call(function, *numbers):
    return function(*map(ctypes.c_long, numbers))


def rule(number, action, argument=None, test=IF_EQUAL, value=0):
    condition = [] if argument is None else [(LOAD, 0, 0, 16 + 8 * argument), (test, 0, 1, value)]
    return [(LOAD, 0, 0, 0), (IF_EQUAL, 0, len(condition) + 1, number), *condition, (RETURN, 0, 0, action)]


def install(*rules):
    steps = [step for one in rules for step in one] + [(RETURN, 0, 0, ALLOW)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    # PR_SET_NO_NEW_PRIVS, then PR_SET_SECCOMP.
    if call(libc.prctl, 38, 1, 0, 0, 0) or call(libc.prctl, 22, 2, ctypes.addressof(program), 0, 0):
        sys.exit(f"no seccomp filter: {os.strerror(ctypes.get_errno())}")


def answer_calls(log):
    """A filter can only make a call fail, so a tracer supplies the results."""
    while True:
        try:
            pid, status = os.waitpid(-1, 0x40000000)
        except ChildProcessError:
            os._exit(0)
        if not os.WIFSTOPPED(status):
            continue
        event, signal = status >> 16, os.WSTOPSIG(status)
        if event == 7:
            is_kill = call(libc.ptrace, PEEK, pid, CALL_REGISTER, 0) == KILL
            if is_kill:
                with open(log, "a") as file:
                    file.write("a signal to every process\n")
            call(libc.ptrace, POKE, pid, CALL_REGISTER, -1)
            call(libc.ptrace, POKE, pid, RESULT_REGISTER, 0 if is_kill else 4)
        is_stopped = event == 128 and signal != 5
        call(libc.ptrace, LISTEN if is_stopped else CONTINUE, pid, 0, 0 if event else signal)


def start_tracer(log):
    me, (reader, writer) = os.getpid(), os.pipe()
    # PR_SET_PTRACER_ANY, for Yama.
    call(libc.prctl, 0x59616D61, -1, 0, 0, 0)
    if os.fork() == 0:
        # The options follow forks and threads, and report the filter's calls.
        if call(libc.ptrace, SEIZE, me, 0, 0x8E) == 0:
            os.write(writer, b"1")
        os.closerange(0, 256)
        answer_calls(log)
    os.close(writer)
    if not os.read(reader, 1):
        sys.exit("this process cannot be traced")


kind, *argv = sys.argv[1:]
if kind == "linux-6.8":
    start_tracer(argv.pop(0))
    install(rule(LANDLOCK_CREATE_RULESET, TRACE, 2, value=1), rule(KILL, TRACE, 0, value=0xFFFFFFFF))
else:
    refused = {"docker": [PIDFD_GETFD], "docker+ptrace": []}[kind] + [MOUNT, UNSHARE, SETNS]
    install(
        *(rule(number, FAIL | errno.EPERM) for number in refused),
        rule(CLONE, FAIL | errno.EPERM, 0, IF_ANY_BIT, NEW_NAMESPACE),
        rule(CLONE3, FAIL | errno.ENOSYS),
    )
os.execvp(argv[0], argv)
