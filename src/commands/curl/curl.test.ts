import { execFile } from "node:child_process";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks, run, temporaryDirectory } from "../../../test/support/run.ts";
import { startServer, type TestServer } from "../../../test/support/servers.ts";

const FILES = { "data.txt": "a=1\nb=2 &\n", "doc.json": '{"k": 1}\n', headers: "X-One: 1\nX-Two: 2\n" };

// Each runs in the real curl and in ours, with $U and $V the URLs of two servers.
const SCRIPTS = String.raw`
curl -s $U/hello.txt; curl -s $HOST/echo
curl -s $U/bytes | od -An -tx1
curl -si $U/hello.txt; curl -sI $U/hello.txt; curl -s -D - -o /dev/null $U/hello.txt
curl -s -D h -o b $U/hello.txt; cat h b
curl -s -X DELETE -H 'X-A: 1' -H 'X-A: 2' -H 'Accept:' -H 'X-Empty;' -H @headers $U/echo
curl -s -X POST $U/echo; curl -s -X POST -H 'Content-Length: 0' $U/echo; curl -s -d '' $U/echo
curl -s -H 'Host: site.test' -A agent -e http://from.test -b 'a=1; b=2' -r 0-9 $U/echo
curl -s -u me:secret $U/echo; curl -s --oauth2-bearer token $U/echo; curl -s http://a%40b:c@$HOST/echo
curl -s -d x=1 -d @data.txt --data-raw @raw --data-binary @data.txt $U/echo
printf 'é\n\0' | curl -s --data-binary @- -H 'Content-Type: text/plain' $U/echo
curl -s --data-urlencode 'q=a b&é' --data-urlencode =x=y --data-urlencode f@data.txt --data-urlencode 'a/b' $U/echo
curl -s --json '{"a":' --json 1} $U/echo; curl -s -X PUT --json @doc.json -H 'Accept: text/plain' $U/echo
curl -sG -d a=1 --data-urlencode 'b=c d' "$U/echo?z='0'"; curl -s --url-query 'a=b c' $U/echo
curl -s -F a=1 -F f=@data.txt -F 'j=@doc.json;type=application/json;filename=x.json' -F 't=<data.txt' -F g=@headers --form-string 's=@a;b' $U/echo
echo hi | curl -s -F f=@- -F 'q="a;b"' $U/echo
curl -s -T data.txt $U/put/; echo piped | curl -s -T - $U/put; curl -s -H 'Transfer-Encoding: chunked' -d a $U/echo
curl -s -T missing $U/put 2>/dev/null; echo $?; curl -sS -F f=@missing $U/echo; echo $?; curl -s -d a -F b=c $U/echo 2>/dev/null
curl -s $U/redirect -w '%{http_code} %{redirect_url}\n'
curl -siL $U/redirect -w '%{num_redirects} %{url_effective} %{redirect_url}|\n'
for code in 301 302 303 307 308; do curl -sL -d a=1 "$U/redirect?code=$code"; done
curl -sL -X POST -d a=1 $U/redirect; curl -sL --post302 -d a=1 $U/redirect; curl -sL -T data.txt $U/redirect; curl -sIL $U/redirect
curl -sL -u me:secret -H 'X-Kept: 1' -e ';auto' "$U/redirect?to=$V/echo"; curl -sL -H 'Authorization: a' -H 'Cookie: b=c' "$U/redirect?to=$V/echo"
curl -sL -u me:secret $U/redirect
curl -sSL --max-redirs 2 $U/loop -w '%{num_redirects}\n'
curl -s "$U/status?code=404"; echo $?; curl -fsSL "$U/status?code=404" -o out -w '%{http_code} %{exitcode} %{errormsg}\n'; echo $?; ls
curl -sS --fail-with-body "$U/status?code=500"; echo $?; curl -fsi "$U/status?code=403"
curl -s -o empty "$U/status?code=204"; wc -c empty
curl -sO $U/hello.txt?x=1 -o two $U/range $U/hello.txt; ls
curl -s --create-dirs --output-dir a/b -OR $U/hello.txt; cat a/b/hello.txt; date -ur a/b/hello.txt +%F
curl -sOJ $U/named -w '%{filename_effective}\n'; cat report.csv; curl -sOJ $U/named; echo $?
curl -sS -o no/such/file $U/hello.txt; echo $?; curl -sO $U/; echo $?
printf hel > part; curl -s -C - -o part $U/range; cat part; curl -sS -C 2 $U/hello.txt
curl -sL -c jar $U/login; grep 127 jar | sort; curl -s -b jar $U/other/x; curl -s -j -b jar $U/echo
curl -s "$U/{a,b}/[08-10:2]" -o 'f#1-#2' -w '%{url}\n'; ls; curl -sg "$U/echo?a[0]={x}"; curl -s "$U/echo?a[]=1"
curl -sS "$U/echo?a[x]=1"; echo $?; curl -sS "$U/a b"; echo $?
curl -s --url $U/hello.txt "$U/status?code=201" --url $U/range -w '%{urlnum}\n'
curl -fs "$U/status?code=404" $U/hello.txt; echo $?; curl -fs --fail-early "$U/status?code=404" $U/hello.txt
curl -so /dev/null $U/hello.txt -w '%{content_type} %{size_download} %{size_header} %{remote_ip} %{remote_port} %{method} %{http_version} %header{content-length} 100%% %x \q\t%{stderr}e\n'
curl -so /dev/null $U/hello.txt -w '%{header_json}\n%{nothing}%{onerror}no'; curl -so /dev/null -d abc $U/hello.txt -w '%{size_upload} %{time_total}' | tr 0-9 0
for coding in gzip deflate raw br; do curl -s --compressed "$U/packed?as=$coding"; done; curl -s "$U/packed?as=gzip" | gunzip
curl -s --compressed $U/corrupt; echo $?; curl -sS --max-filesize 3 $U/hello.txt
curl -sS $U/cut; echo $?; curl -sS $U/hang-up -w '%{http_code}'; echo $?; curl -s --remove-on-error -o part $U/cut; ls
curl -sSN -m 1 $U/stall 2>&1 | sed 's/after [0-9]*/after N/'; curl -s -m .1 $U/silent
curl --no-progress-meter --retry 2 -o out $U/flaky 2>&1 | grep Warning; cat out
for text in $'HTTP/1.0 200 OK\nA: b\n\nbare\n' $'hello there\n'; do curl -sG --data-urlencode "text=$text" $U/raw; echo $?; done
curl -sG -o /dev/null -w '%{http_code}' --data-urlencode $'text=HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: a\r\n\r\n' $U/raw; echo
curl -s $U/endless | head -n 2
curl -sv $U/hello.txt 2>&1 | grep -v '^[*{}]\|User-Agent'
curl -sS --proto '=https' --tlsv1.2 $U/hello.txt; echo $?; curl -s https://$HOST/; echo $?
for wrong in --nonsense -X "--max-time soon $U" -s; do curl $wrong 2>&1 | grep -v 'try '; done; curl --nonsense 2>/dev/null
`
  .trim()
  .split("\n");

describe.skipIf(lacks("curl"))("answers as the real curl does", () => {
  let servers: TestServer[];
  beforeAll(async () => {
    servers = [await startServer(), await startServer()];
  });
  afterAll(() => {
    for (const server of servers) server.close();
  });

  test.for(SCRIPTS)("%s", async (script) => {
    const set = { U: servers[0].url, HOST: `127.0.0.1:${servers[0].port}`, V: servers[1].url };
    const cwd = temporaryDirectory(FILES);
    const env = { ...set, PATH: process.env.PATH, HOME: cwd, LC_ALL: "C.UTF-8" };
    const real = await new Promise((resolve) => {
      execFile("bash", ["-c", script], { cwd, env }, (error, stdout, stderr) =>
        resolve({ stdout, stderr, exitCode: error?.code ?? 0 }),
      ).stdin.end();
    });
    const { stdout, stderr, exitCode } = await run(script, {
      files: Object.fromEntries(Object.entries(FILES).map(([name, text]) => [`/home/agent/${name}`, text])),
      env: { set },
      network: { policy: { allow: [{ hostname: "127.0.0.1" }], addresses: { allowLoopback: true } } },
    });
    expect({ stdout, stderr, exitCode }).toEqual(real);
  });
});
