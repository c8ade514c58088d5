/** For a wrong command line or configuration. It is also `check`'s "deny", so a slip never reads as "allow". */
export const USAGE_STATUS = 2;

export const HELP = `Nacre: the Bash tool for AI agents.

Usage:
  nacre run SCRIPT | -f FILE [--json]   Run a script. Typing it is the approval; bans hold.
  nacre mcp [--http PORT] [--ui] [--yes] [--thread main|worker]
                                        Serve the tools over MCP, on stdio or over HTTP.
  nacre ui [--port PORT]                Open the console.
  nacre check SCRIPT [--json]           Print the verdict; exit 0 (allow), 1 (ask) or 2 (deny).
  nacre check --hook AGENT              Answer a hook of claude, cursor, codex or crush.
  nacre bash                            Run one JSON request from stdin in a temporary directory.
  nacre doctor                          Say what this machine can confine, and how to mend what it cannot.
  nacre worktrees [list | diff NAME | apply NAME | remove NAME [--force]]
  nacre checkpoints [--json]            List the checkpoints of this directory, or of --workspace DIR.
  nacre undo [ID] [--all]               Undo the last call, or all calls since a checkpoint.
  nacre sessions --store STORE [list [--json] | export NAME [FILE] | import NAME [FILE] | remove NAME]

A session is an in-memory sandbox unless these say otherwise:
  --workspace DIR           Work on a real directory, with the host's programs
  --worktree                ... in a new git worktree of it
  --config FILE             Take options from a JSON or HCL file
  --tool LABEL              ... choosing among several bash tools in it
  --bind HOST:VIRTUAL[:ro]  Mount a host directory
  --command NAME            Add a host program to the sandbox
  --runtimes LIST           Build in only these of python3,node,sqlite3,git,yq, or none
  --shared                  Keep variables and the directory from call to call
  --store STORE             Keep the session in a directory, or at a postgres:// URL
  --session NAME            ... under this name
  --auto                    Work without questions, in a jail, with undo
  --allow-host PATTERN      Allow a host, such as example.com, *.example.com or localhost:4873
  --writable DIR            Let the jail change this too
  --readable PATH           Show this in the jail, read-only
  --hide PATH               Hide this from the jail
  --allow RULE              Run this without asking, such as "npm test"
  --allow-edits             Edit files inside the workspace without asking
  --allow-localhost         Give the built-in curl, for loopback only
  --trust DIR               Ask nothing about ordinary commands in this directory
  --unban NAME              Lift a ban
  --env NAME[=VALUE]        Pass on a variable of the host, or set one
  --log FILE                Append what happens to this file, as lines of JSON
  --isolation MODE          auto, required or off
  --engine ENGINE           builtin or system

With mcp --http (the bearer token is NACRE_TOKEN, or else a printed one):
  --host ADDRESS            Listen there, and not on loopback; needs NACRE_TOKEN and --public-host
  --public-host NAME        Accept this name in the Host and Origin headers
  --drain-secs N            At SIGTERM, let calls finish for this long (25 with --store, otherwise 0)
  --max-sessions N          Clients at once (64)
  --idle-secs N             Close the shell of a client that has been away this long (1800)`;
