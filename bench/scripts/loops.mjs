// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are bash's expansions
const times = (count, body) => `for ((i = 0; i < ${count}; i++)); do ${body}; done`;

/** Scripts that use the shell alone. Each runs in a directory of the large inputs. */
export const LOOPS = {
  arithmetic: `s=0; ${times(50_000, "s=$((s + i % 7))")}; echo $s`,
  collatz:
    "best=0; for n in {1..400}; do c=0; while ((n != 1)); do ((n % 2)) && n=$((3 * n + 1)) || n=$((n / 2)); ((c++)); done; ((c > best)) && best=$c; done; echo $best",
  function: `f() { local x=$1; r=$((r + x)); }; r=0; ${times(10_000, "f $i")}; echo $r`,
  recursion:
    "fib() { if (($1 < 2)); then ((sum += $1)); else fib $(($1 - 1)); fib $(($1 - 2)); fi; }; sum=0; fib 18; echo $sum",
  "case-into-pipe": `kind() { case $1 in *0) echo round ;; *[13579]) echo odd ;; *) echo even ;; esac; }; ${times(10_000, "kind $i")} | sort | uniq -c`,
  strings: `n=0; ${times(10_000, 'p="/src/app/file$i.test.ts"; b=${p##*/}; u=${b%%.*}; u=${u^^}; r=${p//src/lib}; [[ $b == *7.test.ts ]] && n=$((n + ${#r}))')}; echo $n $u`,
  append: `s=; ${times(3000, 's+="item $i, "; n=${#s}')}; echo $n`,
  array: `a=(); ${times(10_000, "a+=($((i * 37 % 101)))")}; m=0; for x in "\${a[@]}"; do ((x > m)) && m=$x; done; echo $m \${#a[@]}`,
  "associative-array": `declare -A seen; ${times(10_000, 'k="key$((i % 97))"; seen[$k]=$((${seen[$k]:-0} + 1))')}; echo \${#seen[@]} \${seen[key5]}`,
  regex: `n=0; ${times(3000, '[[ "v$i.2.$i-rc" =~ ^v([0-9]+)\\.([0-9]+) ]] && ((n += BASH_REMATCH[1]))')}; echo $n`,
  test: 'i=0; n=0; while [ $i -lt 10000 ]; do if [ $((i % 3)) -eq 0 ] && [ "$i" != 9 ]; then n=$((n + 1)); fi; i=$((i + 1)); done; echo $n',
  read: 'n=0; head -10000 people.csv | { while IFS=, read -r id name city rest; do [ "$city" = Oslo ] && n=$((n + id)); done; echo $n; }',
  printf: `${times(10_000, "printf '%05d %-8s %x\\n' $i row$i $i")} | md5sum`,
  "printf-v": `${times(10_000, "printf -v line '%s=%04d' key $i")}; echo $line`,
  getopts: `f() { local OPTIND o; while getopts vn: o; do case $o in n) n=$OPTARG ;; esac; done; }; ${times(3000, "f -v -n $i")}; echo $n`,
  eval: `${times(5000, 'eval "v$((i % 50))=$i"')}; echo $v7`,
  "file-tests": `n=0; ${times(5000, "[[ -f app.log && ! -d missing$i ]] && ((n++))")}; echo $n`,
  "append-to-file": `f=$(mktemp); ${times(3000, 'echo "line $i" >> "$f"')}; wc -l < "$f"; rm "$f"`,
  "here-string": `${times(2000, 'read -r a b <<< "$i rest"')}; echo $a $b`,
  substitution: `n=0; ${times(300, "x=$(echo $i); n=$((n + x))")}; echo $n`,
};
