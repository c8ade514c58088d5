/** Scripts of the text utilities. Each runs on the small inputs and on the large ones. */
export const TEXT = {
  "grep-c": "grep -c timeout app.log",
  "grep-E": "grep -E '(ERROR|WARN) .* /api/v2/[a-z]+/[0-9]+ 50[03] ' app.log | wc -l",
  "grep-i-accents": "grep -ic 'CAFÉ' prose.txt",
  "grep-oE": "grep -oE 'user[0-9]+' app.log | tail -3",
  "grep-vw": "grep -vw INFO app.log | wc -l",
  "sed-g": "sed 's/api/API/g' app.log | md5sum",
  "sed-group": "sed -n 's/.* POST \\([^ ]*\\) .*/\\1/p' app.log | tail -3",
  "sed-range": "sed -n '/WARN/,/ERROR/p' app.log | wc -l",
  "awk-sum": "awk '{ s[$3] += $9 } END { for (k in s) print k, s[k] }' app.log | sort",
  "awk-csv": "awk -F, 'NR > 1 && $4 > 40 { printf \"%s %.1f\\n\", $2, $5 / 12 }' people.csv | md5sum",
  "sort-uniq": "cut -d' ' -f4 app.log | sort | uniq -c | sort -rn | head -5",
  "sort-keys": "sort -t, -k3,3 -k5,5nr people.csv | md5sum",
  "word-count": "tr -s ' ' '\\n' < prose.txt | sort | uniq -c | sort -rn | head -3",
  cut: "cut -d' ' -f2,8 app.log | md5sum",
  tr: "tr a-z A-Z < app.log | md5sum",
  wc: "wc -lw < prose.txt",
  "tac-nl": "tac app.log | nl | tail -2",
  "paste-join":
    "join -t, <(cut -d, -f1,2 people.csv | sort -t, -k1,1) <(cut -d, -f1,5 people.csv | sort -t, -k1,1) | paste - - | md5sum",
  column: "head -10000 people.csv | column -t -s, | md5sum",
  fold: "fold -s -w 40 app.log | wc -l",
  diff: "sed '0~40s/,/;/' people.csv | diff people.csv - | md5sum",
  base64: "base64 app.log | base64 -d | sha256sum",
  gzip: "gzip -c people.csv | gunzip | wc -c",
  "jq-select": "jq -c '[.[] | select(.active and .score > 900) | .score] | {n: length, sum: add}' data.json",
  "jq-r": "jq -r '.[] | [.id, .owner.team] | @tsv' data.json | tail -2",
};

/** Scripts that walk a tree. None depends on the order of a directory. */
export const WALKS = {
  "grep-rn": "grep -rn TODO tree | sort | md5sum",
  "grep-rl": "grep -rl --include='*.ts' 'fix token' tree | sort",
  find: "find tree -type f -name '*.ts' | sort | md5sum",
  "find-size": "find tree -type f -size +8 | wc -l",
  "xargs-wc": "find tree -name '*.md' | sort | xargs cat | wc -l",
  glob: "ls tree/*/*/*.js | wc -l",
  tar: "tar c tree | tar t | wc -l",
};

/** What an agent types first. A new process runs each five times. */
export const FIRST_CALLS = [
  "echo hi",
  "pwd > /dev/null; ls",
  "cat people.csv | head -5",
  "wc -l app.log",
  "grep -n ERROR app.log | head -3",
  "tail -2 prose.txt",
  "sed -n 10,12p app.log",
  "cut -d, -f3 people.csv | sort -u",
  "test -f data.json && echo found",
  "find tree -name '*.md' | sort | head -2",
  "for f in *.log *.txt; do echo $f; done",
  "awk '{ print $2 }' app.log | sort | uniq -c",
  "head -c 60 data.json",
  "basename /src/app/main.ts .ts",
  "echo one two | tr ' ' '\\n'",
  "grep -c Oslo people.csv",
  "printf '%s\\n' c a b | sort",
  "seq 3 | xargs echo",
  "ls tree | wc -l",
  "cat app.log | grep INFO | cut -d' ' -f3 | sort -u",
];
