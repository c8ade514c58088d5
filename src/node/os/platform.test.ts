import { expect, test } from "vitest";
import { hostPlatform } from "./platform.ts";

const windows = hostPlatform("win32", { SystemRoot: "C:\\Windows", PATHEXT: ".EXE;.JS;.CMD" });

test.each([
  ["C:/foo/bar", "/c/foo/bar"],
  ["d:\\foo\\bar", "/d/foo/bar"],
  ["C:", "/c"],
  ["\\\\server\\share\\a", "/unc/server/share/a"],
  ["NUL", "/dev/null"],
  ["null", "null"],
  ["a:b", "a:b"],
])("on Windows, a script's %s is %s", (given, expected) => {
  expect(windows.acceptPath(given)).toBe(expected);
  expect(hostPlatform("linux").acceptPath(given)).toBe(given);
});

test.each(["C:\\", "C:\\Users\\é\\a b", "\\\\server\\share\\a"])("%s survives the round trip", (path) => {
  expect(windows.toHost(windows.toVirtual(path))).toBe(path);
});

test.each(["/c/a\\..\\..", "/c/file:stream", "/tmp/a"])("%s is no path on Windows", (path) => {
  expect(() => windows.toHost(path)).toThrow();
});

test("PATH is converted both ways", () => {
  expect(windows.toVirtualList('C:\\bin;"D:\\a b";')).toBe("/c/bin:/d/a b");
  expect(windows.toHostList("/c/bin:E:/tools:node_modules/.bin")).toBe("C:\\bin;E:/tools;node_modules/.bin");
});

test("a name is tried with each extension that can be started", () => {
  expect(windows.executableNames("npm")).toEqual(["npm.exe", "npm.cmd"]);
  expect(windows.executableNames("npm.CMD")).toEqual(["npm.CMD"]);
});

test("Windows' own find and sort are passed over, and others' are not", () => {
  const paths = [
    "/c/WINDOWS/system32/find.exe",
    "/c/Windows/System32/sort.exe",
    "/c/Git/usr/bin/find.exe",
    "/c/Windows/py.exe",
  ];
  expect(paths.map(windows.isNamesake)).toEqual([true, true, false, false]);
});

test("a batch file's arguments mean nothing to cmd.exe", () => {
  const { file, args, verbatim } = windows.invocation("C:\\a b\\npm.cmd", [
    "run",
    "a&b",
    'say "x"',
    "%PATH%",
    "d d\\",
    "",
  ]);
  expect([file, verbatim]).toEqual(["C:\\Windows\\System32\\cmd.exe", true]);
  expect(args.at(-1)).toBe('""C:\\a b\\npm.cmd" run "a&b" "say ""x""" "%%cd:~,%PATH%%cd:~,%" "d d\\\\" """');
  expect(() => windows.invocation("a.cmd", ["a\nb"])).toThrow(/line break/);
  expect(windows.invocation("C:\\git.exe", ["a&b"])).toEqual({ file: "C:\\git.exe", args: ["a&b"] });
});
