import type { Subcommand } from "./command.ts";
import { add } from "./commands/add.ts";
import { apply } from "./commands/apply.ts";
import { archive } from "./commands/archive.ts";
import { bisect } from "./commands/bisect.ts";
import { blame } from "./commands/blame.ts";
import { branch } from "./commands/branch.ts";
import { checkout, switchBranch } from "./commands/checkout.ts";
import { clean } from "./commands/clean.ts";
import { clone } from "./commands/clone.ts";
import { commit } from "./commands/commit.ts";
import { config } from "./commands/config.ts";
import { describe } from "./commands/describe.ts";
import { diff, rawDiff } from "./commands/diff.ts";
import { fetch, lsRemote, pull } from "./commands/fetch.ts";
import { fsck } from "./commands/fsck.ts";
import { grep } from "./commands/grep.ts";
import { init } from "./commands/init.ts";
import { cherry, countObjects, variable } from "./commands/inspect.ts";
import { log, reflog, show, whatchanged } from "./commands/log.ts";
import { checkIgnore, lsFiles, updateIndex } from "./commands/ls-files.ts";
import { merge, mergeBase } from "./commands/merge.ts";
import { mv } from "./commands/mv.ts";
import { catFile, commitTree, hashObject, lsTree, writeTree } from "./commands/objects.ts";
import { am, formatPatch } from "./commands/patches.ts";
import { cherryPick, revert } from "./commands/pick.ts";
import { push } from "./commands/push.ts";
import { rebase } from "./commands/rebase.ts";
import { forEachRef, showRef, symbolicRef, updateRef } from "./commands/refs.ts";
import { remote } from "./commands/remote.ts";
import { reset } from "./commands/reset.ts";
import { restore } from "./commands/restore.ts";
import { diffTree, revList, shortlog } from "./commands/rev-list.ts";
import { revParse } from "./commands/rev-parse.ts";
import { rm } from "./commands/rm.ts";
import { stash } from "./commands/stash.ts";
import { status } from "./commands/status.ts";
import { tag } from "./commands/tag.ts";
import { gc, submodule } from "./commands/upkeep.ts";
import { worktree } from "./commands/worktree.ts";

export const SUBCOMMANDS: ReadonlyMap<string, Subcommand> = new Map(
  Object.entries({
    add,
    am,
    apply,
    archive,
    bisect,
    blame,
    branch,
    "cat-file": catFile,
    "check-ignore": checkIgnore,
    checkout,
    cherry,
    "cherry-pick": cherryPick,
    clean,
    clone,
    commit,
    "commit-tree": commitTree,
    config,
    "count-objects": countObjects,
    describe,
    diff,
    "diff-files": rawDiff,
    "diff-index": rawDiff,
    "diff-tree": diffTree,
    fetch,
    "for-each-ref": forEachRef,
    "format-patch": formatPatch,
    fsck,
    gc,
    grep,
    "hash-object": hashObject,
    init,
    log,
    "ls-files": lsFiles,
    "ls-remote": lsRemote,
    "ls-tree": lsTree,
    merge,
    "merge-base": mergeBase,
    mv,
    pull,
    push,
    rebase,
    reflog,
    remote,
    reset,
    restore,
    "rev-list": revList,
    "rev-parse": revParse,
    revert,
    rm,
    shortlog,
    show,
    "show-ref": showRef,
    stash,
    status,
    submodule,
    switch: switchBranch,
    "symbolic-ref": symbolicRef,
    tag,
    "update-index": updateIndex,
    "update-ref": updateRef,
    var: variable,
    whatchanged,
    worktree,
    "write-tree": writeTree,
  }),
);
