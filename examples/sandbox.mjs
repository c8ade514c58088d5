// node examples/sandbox.mjs
// Gives a script some data in memory and a command of the app's own, and reads back the report that it writes.
import { createBash } from "nacre";

const PRICES = { apple: 3, pear: 5 };
const orders = [
  { fruit: "apple", count: 4 },
  { fruit: "pear", count: 1 },
  { fruit: "apple", count: 2 },
];

const bash = await createBash({
  files: { "orders.json": JSON.stringify(orders) },
  customCommands: {
    async price({ args: [fruit], stdout }) {
      if (!Object.hasOwn(PRICES, fruit)) throw new Error(`no price for ${fruit}`);
      await stdout.write(`${PRICES[fruit]}\n`);
    },
  },
});

await bash.exec(`
  jq -r '.[] | "\\(.fruit) \\(.count)"' orders.json |
    while read -r fruit count; do echo "$fruit $((count * $(price "$fruit")))"; done |
    awk '{ total[$1] += $2 } END { for (fruit in total) print fruit, total[fruit] }' |
    sort > report.txt
`);
process.stdout.write(await bash.fs.readFile("report.txt"));
await bash.close();
