import type { Bytes } from "../../base/bytes.ts";
import { type RgArguments, RgError } from "./options.ts";

/** The common file types, with the names that ripgrep gives each. */
const TYPES: Readonly<Record<string, string>> = {
  asciidoc: "*.adoc *.asc *.asciidoc",
  asm: "*.S *.asm *.s",
  awk: "*.awk",
  bazel: "*.BUILD *.bazel *.bazelrc *.bzl BUILD WORKSPACE",
  c: "*.[chH] *.[chH].in *.cats",
  clojure: "*.clj *.cljc *.cljs *.cljx",
  cmake: "*.cmake CMakeLists.txt",
  coffeescript: "*.coffee",
  config: "*.cfg *.conf *.config *.ini",
  cpp: "*.[ChH] *.[ChH].in *.[ch]pp *.[ch]pp.in *.[ch]xx *.[ch]xx.in *.cc *.cc.in *.hh *.hh.in *.inl",
  cs: "*.cs",
  csharp: "*.cs",
  css: "*.css *.scss",
  csv: "*.csv",
  cython: "*.pxd *.pxi *.pyx",
  dart: "*.dart",
  diff: "*.diff *.patch",
  docker: "*Dockerfile*",
  elixir: "*.eex *.ex *.exs",
  elm: "*.elm",
  erb: "*.erb",
  erlang: "*.erl *.hrl",
  fish: "*.fish",
  fortran: "*.F *.F77 *.F90 *.F95 *.f *.f77 *.f90 *.f95 *.pfo",
  fsharp: "*.fs *.fsi *.fsx",
  go: "*.go",
  gradle: "*.gradle",
  groovy: "*.gradle *.groovy",
  gzip: "*.gz *.tgz",
  h: "*.h *.hpp",
  haml: "*.haml",
  haskell: "*.c2hs *.cpphs *.hs *.hsc *.lhs",
  html: "*.ejs *.htm *.html",
  java: "*.java *.jsp *.jspx *.properties",
  jinja: "*.j2 *.jinja *.jinja2",
  js: "*.js *.jsx *.vue",
  json: "*.json composer.lock",
  jsonl: "*.jsonl",
  julia: "*.jl",
  jupyter: "*.ipynb *.jpynb",
  kotlin: "*.kt *.kts",
  less: "*.less",
  lisp: "*.el *.jl *.lisp *.lsp *.sc *.scm",
  lock: "*.lock package-lock.json",
  log: "*.log",
  lua: "*.lua",
  make: "*.mak *.mk [Gg][Nn][Uu]makefile [Gg][Nn][Uu]makefile.am [Gg][Nn][Uu]makefile.in [Mm]akefile [Mm]akefile.am [Mm]akefile.in",
  markdown: "*.markdown *.md *.mdown *.mkdn",
  matlab: "*.m",
  md: "*.markdown *.md *.mdown *.mkdn",
  minified: "*.min.css *.min.html *.min.js",
  nim: "*.nim *.nimble *.nimf *.nims",
  nix: "*.nix",
  objc: "*.h *.m",
  ocaml: "*.ml *.mli *.mll *.mly",
  org: "*.org *.org_archive",
  pdf: "*.pdf",
  perl: "*.PL *.perl *.pl *.plh *.plx *.pm *.t",
  php: "*.php *.php3 *.php4 *.php5 *.phtml",
  protobuf: "*.proto",
  ps: "*.cdxml *.ps1 *.ps1xml *.psd1 *.psm1",
  py: "*.py",
  r: "*.R *.Rmd *.Rnw *.r",
  readme: "*README README*",
  rst: "*.rst",
  ruby: "*.gemspec *.rb *.rbw .irbrc Gemfile Rakefile config.ru",
  rust: "*.rs",
  sass: "*.sass *.scss",
  scala: "*.sbt *.scala",
  sh: "*.bash *.bashrc *.csh *.cshrc *.ksh *.kshrc *.sh *.tcsh *.zsh .bash_login .bash_logout .bash_profile .bashrc .cshrc .kshrc .login .logout .profile .tcshrc .zlogin .zlogout .zprofile .zshenv .zshrc bash_login bash_logout bash_profile bashrc profile zlogin zlogout zprofile zshenv zshrc",
  sql: "*.psql *.sql",
  stylus: "*.styl",
  svg: "*.svg",
  swift: "*.swift",
  systemd:
    "*.automount *.conf *.device *.link *.mount *.path *.scope *.service *.slice *.socket *.swap *.target *.timer",
  tcl: "*.tcl",
  tex: "*.bib *.cls *.dtx *.ins *.ltx *.sty *.tex",
  tf: "*.tf",
  thrift: "*.thrift",
  toml: "*.toml Cargo.lock",
  ts: "*.ts *.tsx",
  twig: "*.twig",
  txt: "*.txt",
  vb: "*.vb",
  vim: "*.vim",
  xml: "*.dtd *.rng *.sch *.xhtml *.xjb *.xml *.xml.dist *.xsd *.xsl *.xslt",
  yaml: "*.yaml *.yml",
  zig: "*.zig",
  zsh: "*.zsh .zlogin .zlogout .zprofile .zshenv .zshrc",
  license: "COPYING* COPYRIGHT* LICEN[CS]E* NOTICE* UNLICEN[CS]E* licen[cs]e licen[cs]e.*",
};

/** The globs of each type, after --type-clear and --type-add. */
export function fileTypes({ options }: RgArguments): Map<Bytes, Bytes[]> {
  const types = new Map(Object.entries(TYPES).map(([name, globs]) => [name, globs.split(" ")]));
  for (const name of options.typeClear) types.delete(name);
  for (const definition of options.typeAdd) {
    const [, name, include, rest] = /^([a-zA-Z\d]+):(include:)?([^:]+)$/.exec(definition) ?? [];
    if (!name) throw new RgError("invalid definition (format is type:glob, e.g., html:*.html)");
    const globs = include ? rest.split(",").flatMap((other) => globsOfType(types, other)) : [rest];
    types.set(name, [...(types.get(name) ?? []), ...globs]);
  }
  return types;
}

export function globsOfType(types: ReadonlyMap<Bytes, Bytes[]>, name: Bytes): Bytes[] {
  const globs = name === "all" ? [...types.values()].flat() : types.get(name);
  if (!globs) throw new RgError(`unrecognized file type: ${name}`);
  return globs;
}

export function listTypes(types: ReadonlyMap<Bytes, Bytes[]>): Bytes {
  return [...types.keys()]
    .sort()
    .map((name) => `${name}: ${globsOfType(types, name).toSorted().join(", ")}\n`)
    .join("");
}
