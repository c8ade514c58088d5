import { exits } from "../endings.mjs";

/** Commands that read stdin. Each is given an endless stream, and files of every awkward shape. */
// biome-ignore format: a table
export const FILTERS = [
  "cat -nA", "tac", "tac -r -s '[ ,]'", "rev", "head -n -1", "tail -n 1", "tail -c 5", "wc", "wc -L", "tee f",
  "cut -f2", "cut -c2-", "tr -s a-z A-Z", "sort", "sort -k2 -n", "sort -V", "sort -fu", "sort -R", "uniq -ci -f1",
  "shuf", "nl", "paste -s", "paste - -", "join - /dev/null -a1", "comm - /dev/null", "fold -s", "fmt", "pr -2",
  "column", "column -t", "expand", "unexpand -a", "tsort", "strings", "iconv -f latin1 -t utf-16", "split -C 1M",
  "csplit - /x/", "base64", "base32", "base64 -di", "od -c", "xxd", "xxd -r -p", "hexdump -C", "sha256sum", "cksum",
  "sum", "md5sum -c", "gzip -9", "tar t", "dd conv=ucase,swab", "file -", "numfmt --field=- --invalid=ignore",
  "date -f -", "xargs", "xargs -0 -I{} true {}", "cmp -l - /dev/zero", "diff -aw - <(echo a)", "patch",
  "grep -ac .", "grep -aio '[a-z]'", "grep -aw --color=always a", "grep -aE '[a-z]+[0-9]x'", "grep -f - /dev/null",
  "rg -a --json . -", "rg -a -r x o -", "sed 's/./&&/g'", "sed y/a/b/", "sed -n l", "sed 's/.*/\\U&/'", "sed -f - /dev/null",
  "awk '{ print NF }'", "awk '{ $1 = $1; print toupper($0) }'", "awk '{ gsub(/./, \"x\") } 1'", "awk -F '' '{ print $NF }'",
  "awk -v RS='[ ,]+' 'END { print NR }'", "awk '{ a[$0] } END { n = asorti(a); for (k in a) n++ }'", "jq -R length", "bc",
  "envsubst", "col -b", "colrm 2 3", "look -d a -", "basenc --base16", "zip -q - -", "bzip2 -1", "bzcat",
  "xz -1", "zstd", "awk --csv '{ print NF }'", "git hash-object --stdin",
];

/** The one way in which a filter may fail on an awkward input, by the start of its command. The others must not. */
const REFUSALS = [
  [/^sort -(V|fu|R)/, exits(2, "a key for .* has more than")],
  [/^join/, exits(1, "more than 65536 fields|not sorted")],
  [/^comm/, exits(1, "not in sorted order")],
  [/^col/, exits(1, "cannot lay out a line|line feeds are not supported")],
  [/^tsort/, exits(1, "odd number of tokens|contains a loop")],
  [/^csplit/, exits(1, "match not found")],
  [/^base64 -d/, exits(1, "invalid input")],
  [/^md5sum -c/, exits(1, "no properly formatted checksum lines")],
  [/^tar t/, exits(2, "does not look like a tar archive")],
  [/^date/, exits(1, "invalid date")],
  [/^xargs/, exits(1, "argument line too long|unmatched .* quote")],
  [/^patch/, exits(2, "Only garbage was found")],
  [/^grep -f/, exits("[12]")],
  [/^sed -f/, exits(1, "file - line 1")],
  [/^bzcat/, exits(2, "not a bzip2 file|end of file|ends unexpectedly")],
  // For these, 1 is an answer: no match, or a difference.
  [/^(grep|rg|look|cmp|diff)/, exits(1)],
];

export const refusalOf = (filter) => REFUSALS.find(([command]) => command.test(filter))?.[1];
