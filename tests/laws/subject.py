"""The subject of every generated project, and what it must do, by the rules of its language.

A program has a statement on each line. A line that ends in a backslash goes on in the next.

| `name N`, `style S` | say which case it is, and how words are printed |
| `say W`, `mode`, `lib`, `pid`, `time` | print a word, the mode, a fixture's word, or one that varies |
| `oops W PLACE` | print the word but, as a known bug, another in that place |
| `put W` | write the word to out/made.txt |
| `odd W`, `bad W` | give a warning or an error; after an error the status is 1 |

With `--serve NAME` it runs until it is stopped, and with `--ask NAME` it repeats a typed word.

A line `CASE PLACE KIND` in the file `damage` beside it plants a bug. The kinds that
`mutants --output` has are done by its own code, to the first two words.
"""

import inspect
import shlex
import sys
from typing import NamedTuple

from conform.common import damage

LAUNCHER = r"""#!/bin/sh
[ "$1" = --version ] && exec echo tool 1
mode=$MODE
while [ $# -gt 0 ]; do
  case $1 in --mode) mode=$2; shift;; --serve|--ask) job=$1 name=$2; shift;; *) file=$1;; esac; shift
done
here=${0%/*}
has() { grep -Eq "^$name (${mode:-a}$IN|all) $1\$" "$here/damage"; }
stop() { has stop-crash && kill -SEGV $$; has stop-status && exit 3; exit 0; }
case $job in
  --serve) trap stop TERM; echo up; while sleep 0.01; do :; done;;
  --ask) printf '? '; read word; has reply && word=other; echo "got $word"; has late-crash && kill -SEGV $$; exit 0;;
esac
[ "$PWD" = "$(pwd -P)" ] || export LINKED=1
awk -v mode="$mode" -v pid=$$ -v plan="$here/damage" -v here="$here" -f "$here/rules.awk" "$file"
status=$?
[ $status = 99 ] && kill -SEGV $$
[ $status = 98 ] && exit 139
exit $status
"""
DAMAGER = f"""{inspect.getsource(damage)}
import sys
kind, *words = sys.argv[1:]
text = "".join(f"{{word}}\\n" for word in words)
sys.stdout.buffer.write(damaged([text.encode()], kind, text)[0])
"""
_DAMAGE_WORDS = rf"""
function damage_words(   command, rest, n, i, word) {{
  if (bug !~ /^({"|".join(damage.OF_TEXT)})$/) return
  command = "{shlex.quote(sys.executable)} -IS '" here "/damager.py' " bug " " out[1] " " out[2]
  for (i = 3; i <= words; i++) rest[++n] = out[i]
  words = 0
  while ((command | getline word) > 0) say(word)
  close(command)
  for (i = 1; i <= n; i++) say(rest[i])
}}"""
RULES = (
    _DAMAGE_WORDS
    + r"""
function is_buggy() { return $3 != "" && place ~ $3 && !(ENVIRON["TRUSTED"] && plan ~ /reference/) }
function say(word) { out[++words] = word }
function report(level, code) { levels[++count] = level; codes[count] = code; lines[count] = start; texts[count] = code == "E7" ? "wrong" : $2 }
BEGIN { place = (mode == "" ? "a" : mode) ENVIRON["IN"] }
{ sub(/\r$/, ""); if (held == "") start = NR; $0 = held $0; held = "" }
/\\$/ { held = substr($0, 1, length($0) - 1); next }
{ sub(/#.*/, "") }
$1 == "name" { while ((getline row <plan) > 0) { split(row, f, " "); if (f[1] == $2 && (f[2] == place || f[2] == "all")) bug = f[3] } }
$1 == "style" { style = $2 }
$1 == "say" { say($2) }
$1 == "oops" { say(is_buggy() ? "wrong" : $2) }
$1 == "mode" { say("in" (ENVIRON["VAR"] != "" ? ENVIRON["VAR"] : mode)) }
$1 == "lib" { getline word <(ENVIRON["LIB"] "/out/made.txt"); say(word) }
$1 == "pid" { say("p" pid) }
$1 == "time" { say("t" pid) }
$1 == "put" { made = $2 }
$1 == "odd" { report("warning", "W1") }
$1 == "bad" { report("error", is_buggy() ? "E7" : "E1"); status = 1 }
END {
  damage_words()
  end = bug == "crlf" ? "\r\n" : "\n"
  if (style == "json") text = "[" end
  for (i = 1; i <= words; i++) {
    if (style ~ /json/) out[i] = "\"" out[i] "\"" (style == "json" ? "," : "")
    text = text out[i] (style == "numeric" ? " 1.0" : "") end
  }
  if (style == "json") text = text "0]" end
  printf "%s", bug == "no-newline" ? substr(text, 1, length(text) - 1) : text
  fflush()
  if (bug == "code") codes[1] = "E9"
  if (bug == "line") lines[1]++
  if (bug == "level") levels[1] = levels[1] == "error" ? "warning" : "error"
  if (bug == "message") texts[1] = "other"
  if (bug == "longer-message") texts[1] = texts[1] " more"
  if (bug == "first-comes-last") { levels[++count] = levels[1]; codes[count] = codes[1]; lines[count] = lines[1]; texts[count] = texts[1]; bug = "fewer-diagnostics" }
  if (bug == "more-diagnostics") { start = 1; $0 = "bad more"; report("error", "E8") }
  for (i = 1 + (bug == "fewer-diagnostics"); i <= count; i++)
    printf "a.x:%d: %s[%s]: %s\n", lines[i], levels[i], codes[i], texts[i] >"/dev/stderr"
  if (bug == "leak") system("sleep 60 <&- >&- 2>&- &")
  if (bug == "litter") print "" >"litter"
  if (bug == "linked") bug = ENVIRON["LINKED"] ? "crash" : ""
  if (bug == "noise") print "noise" >"/dev/stderr"
  if (bug == "unreadable") print "a.x:1: fatal error: giving up" >"/dev/stderr"
  if (bug == "whole-file") print "a.x: error: giving up" >"/dev/stderr"
  if (bug == "traceback") print "Traceback (most recent call last):\n  File \"tool.py\", line 1, in <module>\nKeyError: 1" >"/dev/stderr"
  if (made != "" && bug != "no-file") {
    system("mkdir -p out"); print made (bug == "file" ? "z" : "") >"out/made.txt"; close("out/made.txt")
    if (bug == "more-files") print "" >"out/more.txt"
    if (bug == "executable") system("chmod +x out/made.txt")
  }
  exit bug == "crash" ? 99 : bug == "wrapped" ? 98 : bug == "status" ? !status : status
}
"""
)
PATTERN = r"^(?P<path>\S+):(?P<line>\d+): (?P<level>\w+)\[(?P<code>\w+)\]: (?P<message>.*)"
LIB_WORD = "shared"


class Diagnostic(NamedTuple):
    line: int
    level: str
    code: str
    message: str

    def __str__(self):
        return f"a.x:{self.line}: {self.level}[{self.code}]: {self.message}"


class Answer(NamedTuple):
    stdout: list
    """The lines as a golden spells them."""
    diagnostics: list
    made: str

    @property
    def status(self):
        return int(any(diagnostic.level == "error" for diagnostic in self.diagnostics))


def answer_to(program, mode=""):
    words, diagnostics, made, style, line = [], [], "", "", 1
    printed = {"mode": f"in{mode}", "lib": LIB_WORD, "pid": "p[..]", "time": "tN"}
    for statement in program:
        verb, word = [*statement.replace("\\\n", "").split(), ""][:2]
        if verb in ("say", "oops", *printed):
            words.append(printed.get(verb, word))
        elif verb in ("odd", "bad"):
            diagnostics.append(
                Diagnostic(line, *{"odd": ("warning", "W1"), "bad": ("error", "E1")}[verb], word)
            )
        made = word if verb == "put" else made
        style = word if verb == "style" else style
        line += 1 + statement.count("\n")
    spelling = {"json": '"{}",', "jsonl": '"{}"', "numeric": "{} 1", "spaces": "{} "}.get(
        style, "{}"
    )
    lines = [spelling.format(word) for word in words]
    return Answer(["[", *lines, "0]"] if style == "json" else lines, diagnostics, made)
