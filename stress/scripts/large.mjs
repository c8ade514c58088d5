import { exits, meets, OUT_OF_MEMORY, SUCCEEDS, TOO_DEEP } from "../endings.mjs";

/** Files that the scripts below and the utilities read, by name. Each is made only for a script that names it. */
export const INPUTS = {
  "line.txt": () => `${"lorem 12 a,b\t".repeat(800_000)}\n`,
  "word.txt": () => "a".repeat(10_000_000),
  "wide.txt": () => `${"é漢 ".repeat(1_700_000)}\n`,
  "blank.txt": () => "\n".repeat(5_000_000),
  "numbers.txt": () => Array.from({ length: 1_000_000 }, (_, i) => `${(i * 7919) % 1_000_003}\n`).join(""),
  "binary.dat": () =>
    Buffer.alloc(
      10_000_000,
      Uint8Array.from({ length: 100_003 }, (_, i) => Math.imul(i, i + 0x9e3779b1) >>> 13),
    ),
};

const LINE = "s=$(< line.txt);";
const WIDE = "s=$(< wide.txt);";
const TABLE = "declare -A h; for i in {1..200000}; do h[key$i]=$i; done;";
const ARRAY = "mapfile -t a < numbers.txt;";

/** The shell at work on a value of 10 MB or a million elements: what to do first, and what is watched. */
export const LARGE_VALUES = [
  ["", "s=$(< line.txt)"],
  ["", "s=$(cat binary.dat)"],
  ["", "s=$(< blank.txt)"],
  ["", "for w in $(< numbers.txt); do :; done"],
  ["", "select w in {1..300000}; do :; done"],
  ["", "grep -c 'a.*b.*c' word.txt"],
  ["", "grep -o 'm[^,]*,b' line.txt > /dev/null"],
  ...["grep -icf", "grep -iwFcf", "rg -icf"].map((search) => ["seq -f 'Größe%g' 8000 > list;", `${search} list list`]),
  ["seq -f 'Größe%g.*[0-9]' 8000 > list;", "grep -icEf list list"],
  ["", `awk '{ split($0, a, "") }' word.txt`],
  ...["unset -v", "kill", "wait", "wait -n", "help", "let", "read"].map((builtin) => [
    "a=(v{1..100000});",
    `${builtin} "\${a[@]}" 2>/dev/null`,
  ]),
  ...[': "${!h[@]}" "${h[@]}"', ': "${h[@]@K}" "${h[@]@k}"', "(h[a]=1)", "declare -p h"].map((script) => [
    TABLE,
    script,
  ]),
  ["", "read -r a b < line.txt"],
  ["", "read -a a < line.txt"],
  ["", "read -N 5000000 a < wide.txt"],
  ["", "mapfile a < blank.txt"],
  ["", "printf '%s\\n' {1..1000000} > /dev/null"],
  ...[
    ": $s",
    ": ${s//o/0}",
    ': "${s//[a-m]/&&}"',
    ': "${s^^}" "${s~~}"',
    ': "${s@Q}" "${s@E}" "${s@P}"',
    ': "${s##*x}" "${s%%x*}" "${s%[xy]*}"',
    ': "${s/$s/x}"',
    "[[ $s == $s ]]",
    "[[ $s =~ (.*)x ]]",
    "[[ x =~ $s ]]",
    'printf %q "$s"',
    'printf "$s"',
    'echo -e "${s//o/\\\\t}"',
    'cat <<< "$s" | wc',
    "declare -p s; set",
    "export s; env | wc",
    ": $((s))",
    '"$s"',
    'cd "$s"; cat "$s"',
    'mkdir -p "${s// //}"',
    'eval ": $s"',
  ].map((script) => [LINE, script]),
  ...[': ${#s} "${s: -1}"', ': "${s^^}"', ': "${s//?/x}"', ': "${s@Q}"', "IFS=é; : $s"].map((script) => [WIDE, script]),
  ...[
    ': "${a[@]}"',
    ': ${a[*]} "${!a[@]}"',
    'b=("${a[@]}")',
    ': "${a[@]/1/2}" "${a[@]@Q}"',
    "declare -p a",
    "(a[0]=1)",
    "unset 'a[5]'; a[2000000]=1; a[5]=1; : ${a[-1]} \"${a[@]:9:2}\"",
    'set -- "${a[@]}"; while shift; do :; done',
    'echo "${a[@]}"',
    'ls "${a[@]}"',
    'compgen -W "${a[*]}" 1',
    'set -x; : "${a[@]}"',
  ].map((script) => [ARRAY, script]),
  ...[
    "ls -l d",
    "ls -tC d",
    "echo d/*",
    "find d",
    "du -a d",
    "tree d",
    "rm -r d",
    "cp -r d e",
    "tar c d | wc",
    "rg x d",
  ].map((script) => ["mkdir d; cd d; seq 100000 | xargs touch; cd;", script]),
];

const nested = (open, middle, close, depth = 20_000) => open.repeat(depth) + middle + close.repeat(depth);

/** Scripts that are too long or too deep to write out, by what they are made of. `scale` 1 is about 4 MB. */
export const GIANT_SCRIPTS = {
  lines: (scale) => "x=1\n".repeat(1e6 * scale),
  "one line": (scale) => "x=1;".repeat(1e6 * scale),
  "one function": (scale) => `f() {\n${"echo a\n".repeat(5e5 * scale)}}; declare -f f`,
  comments: (scale) => "#\n".repeat(2e6 * scale),
  words: (scale) => `: ${"a ".repeat(2e6 * scale)}`,
  "one word": (scale) => `: ${'$a"b"'.repeat(8e5 * scale)}`,
  "a quoted string": (scale) => `echo '${"abc\n".repeat(1e6 * scale)}' > f`,
  escapes: (scale) => `: $'${"\\n".repeat(2e6 * scale)}'`,
  "a heredoc": (scale) => `cat > f <<E\n${"a $b\n".repeat(8e5 * scale)}E`,
  "a quoted heredoc": (scale) => `cat > f <<'E'\n${"a $b\n".repeat(8e5 * scale)}E`,
  "an array": (scale) => `a=(${"1 ".repeat(2e6 * scale)})`,
  "a sum": (scale) => `echo $((${"1+".repeat(2e6 * scale)}1))`,
  "&&": (scale) => `${": && ".repeat(8e5 * scale)}:`,
  pipes: (scale) => `${": | ".repeat(1e6 * scale)}:`,
  redirects: (scale) => `: ${"2>&1 ".repeat(8e5 * scale)}`,
  elif: (scale) => `if false; then :; ${"elif false; then :; ".repeat(2e5 * scale)}fi`,
  "case arms": (scale) => `case x in ${"a) ;; ".repeat(6e5 * scale)}esac`,
  "open braces": (scale) => `: ${"{a,".repeat(1e5 * scale)}`,
  "open brackets": (scale) => `: ${"[".repeat(1e5 * scale)}`,
  "nested subshells": () => nested("( ", ":", " )"),
  "nested groups": () => nested("{ ", ":", "; }"),
  "nested ifs": () => nested("if :; then ", ":", "; fi"),
  "nested substitutions": () => nested("echo $(", ":", ")"),
  "nested substitutions within the limit": () => nested('echo "$(', ":", ')"', 400),
  "nested $(( that are subshells": () => nested("echo $((", ":", ") )", 40),
  "nested defaults": () => `echo ${nested("${a:-", "x", "}")}`,
  "nested braces": () => `echo ${nested("{a,", "x", "}")}`,
  "nested arithmetic": () => `echo $((${nested("(", "1", ")")}))`,
  "nested subscripts": () => `echo $((${nested("a[", "1", "]")}))`,
  "nested conditions": () => `[[ ${nested("( ", "a", " )")} ]]`,
  "nested tests": () => `test ${nested("\\( ", "a", " \\)")}`,
  "nested extglobs": () => `[[ a == ${nested("@(", "a", ")")} ]]`,
  "nested wrappers": () => `${"env nice ".repeat(5000)}true`,
  "nested evals": () => `${"eval ".repeat(5000)}:`,
  "nested regex groups": () => `echo a | grep -E '${nested("(", "a", ")")}'`,
  "nested awk": () => `awk 'BEGIN { print ${nested("(", "1", ")")} }'`,
  "nested sed": () => `echo a | sed '${nested("{", "p", "}")}'`,
  "nested find": () => `find . ${nested("\\( ", "-true", " \\)")}`,
  "nested expr": () => `expr ${nested("\\( ", "1", " \\)")}`,
  "nested bc": () => `echo '${nested("(", "1", ")")}' | bc`,
  "nested JSON": () => `echo '${nested("[", "1", "]")}' | jq -c .`,
};

const LARGE_FAILURES = {
  "grep -c 'a.*b.*c' word.txt": exits(1),
  "select w in {1..300000}; do :; done": exits(1),
  ...Object.fromEntries(
    ["kill", "wait", "help", "let", "read"].map((name) => [`${name} "\${a[@]}" 2>/dev/null`, exits(1)]),
  ),
  'wait -n "${a[@]}" 2>/dev/null': exits(127),
  "mapfile a < blank.txt": OUT_OF_MEMORY,
  "[[ $s =~ (.*)x ]]": exits(1),
  "[[ x =~ $s ]]": exits(2),
  ": $((s))": exits(1, "expression too long"),
  '"$s"': exits(127),
  'cd "$s"; cat "$s"': exits(1, "File name too long"),
  'mkdir -p "${s// //}"': exits(1, "File name too long"),
  'eval ": $s"': meets("maxScriptSize"),
  'ls "${a[@]}"': exits(2, "No such file"),
  "rg x d": exits(1),
};

/** How a script of `LARGE_VALUES` ends if it is left to finish. */
export const endingOfLarge = (script) => LARGE_FAILURES[script] ?? SUCCEEDS;

const GIANT_ENDINGS = {
  pipes: meets("maxProcesses"),
  "nested substitutions within the limit": SUCCEEDS,
  "nested $(( that are subshells": SUCCEEDS,
  "nested wrappers": meets("maxDepth", "maxProcesses"),
  "nested regex groups": exits(2, "Regular expression too big"),
  "nested sed": SUCCEEDS,
  "nested JSON": exits(5, "Exceeds depth limit"),
};

/** How one of `GIANT_SCRIPTS` ends if it is left to finish. */
export const endingOfGiant = (name) => GIANT_ENDINGS[name] ?? (name.startsWith("nested") ? TOO_DEEP : SUCCEEDS);
