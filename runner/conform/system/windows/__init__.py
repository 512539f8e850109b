"""Windows. Job Objects take the place of process groups, and new processes that of forks.

Each step runs in a Job Object. It also gets the variables that Windows programs need, a private
`USERPROFILE`, `APPDATA` and `TEMP`, and `PYTHONUTF8=1`. Each step and build has its own server for
MSVC's debug files, which is no leak. A background step is killed at the end.

A status from 0x80000000 up is a crash, but `exit(-1)` reads as 255, and an entry can expect only 0
to 255. In older C runtimes `abort` exits with 3, so that passes only where `exit` names it. A .cmd
or .bat program is not started with a `%` or a line end in an argument.

A written file must have the case that the entry gives. After `[WORK]` or `[SOURCE]`, a path reads
with `/` up to a space or a comma. `crlf_as_lf` leaves output with a NUL alone, and a golden or an
`expect` with a CR sees the output as it is.

A bless waits three seconds for a golden that another program has open, and then fails. Such a
scratch file is left behind. `--cache` reads every file, and at most 60 workers run.
"""
