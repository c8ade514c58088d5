// node examples/data-analysis.mjs [ORDERS.csv TARGETS.xlsx]
// Puts two uploaded files into a sandbox, runs the Python that a model might write for them, and reads back its report.
import { readFileSync } from "node:fs";
import { createBash } from "nacre";

const sample = (name) => new URL(`uploads/${name}`, import.meta.url);
const [orders = sample("orders.csv"), targets = sample("targets.xlsx")] = process.argv.slice(2);

const SCRIPT = String.raw`python3 - > report.md <<'EOF'
import csv, zipfile
from collections import Counter
from decimal import Decimal
from xml.etree import ElementTree

def first_sheet(path):
    """An XLSX file is a ZIP of XML files. A cell holds its value, or the number of a shared string."""
    with zipfile.ZipFile(path) as book:
        def elements(name, tag):
            return ElementTree.fromstring(book.read(name)).iterfind(f".//{{*}}{tag}") if name in book.namelist() else []
        strings = ["".join(item.itertext()) for item in elements("xl/sharedStrings.xml", "si")]
        def value(cell):
            text = cell.findtext("{*}v") or "".join(cell.itertext())
            return strings[int(text)] if cell.get("t") == "s" else text
        header, *rows = [[value(cell) for cell in row] for row in elements("xl/worksheets/sheet1.xml", "row")]
    return [dict(zip(header, row)) for row in rows]

by_region, by_product = Counter(), Counter()
with open("orders.csv", newline="", encoding="utf-8-sig") as file:
    for order in csv.DictReader(file):
        amount = int(order["units"]) * Decimal(order["unit_price"])
        by_region[order["region"]] += amount
        by_product[order["product"]] += amount

print("# Sales against targets\n\n| Region | Sales | Target | Reached |\n|---|---:|---:|---:|")
for row in first_sheet("targets.xlsx"):
    sales, target = by_region[row["region"]], Decimal(row["target"])
    print(f"| {row['region']} | {sales:,.2f} | {target:,.2f} | {sales / target:.0%} |")
(product, amount), = by_product.most_common(1)
print(f"\nThe best seller is {product}, with {amount / by_product.total():.0%} of all sales.")
EOF`;

const bash = await createBash({ files: { "orders.csv": readFileSync(orders), "targets.xlsx": readFileSync(targets) } });
const { exitCode, stderr } = await bash.exec(SCRIPT);
if (exitCode === 0) process.stdout.write(await bash.fs.readFile("report.md"));
else process.stderr.write(stderr);
process.exitCode = exitCode;
await bash.close();
