import { expect, test } from "vitest";
import { summarise } from "./summary.ts";

test.each([
  ["git status", "git status"],
  ["npm install --save-dev x 2>&1 | grep -v 'a | b'", "npm install | grep"],
  ["cd src && CI=1 /usr/bin/git -C .. --no-pager log -5 || true", "cd && git log || true"],
  ["ls -la src\n\n# why\nwc -l < a > b &", "ls; wc"],
  ['for f in *.ts; do echo "$(wc -l "$f" | cut -f1)"; done', "for; echo"],
  ["cat > a.py <<'EOF'\nprint('it | is')\nEOF\npython3 a.py", "cat; python3"],
  ["git commit -m \"$(cat <<'EOF'\nDon't (ever) stop\nEOF\n)\" && git push", "git commit && git push"],
  ["(cd a; make test) |\n  tee log", "cd; make test | tee"],
  ["diff <(ls a) <(ls b)", "diff"],
  ["echo 'never closed", "echo"],
  ["x=1", ""],
  ["a;b;c;d;e;f;g;h;i", "a; b; c; d; e; f; g; h …"],
])("%j is %j", (script, summary) => {
  expect(summarise(script)).toBe(summary);
});
