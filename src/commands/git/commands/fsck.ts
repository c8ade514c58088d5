import { command } from "../command.ts";
import { GITLINK, hashObject } from "../store/model.ts";
import { linksOf } from "../store/reachable.ts";

/** Checks that whatever the refs and the index lead to is there, and has the content that its name promises. */
export const fsck = command(
  "repository",
  { withoutEffect: "--full, --strict, --no-dangling, --no-progress" },
  async (repo) => {
    const { objects, process } = repo;
    const staged = [...(await repo.index()).entries.values()]
      .filter(({ mode }) => mode !== GITLINK)
      .map(({ oid }) => oid);
    const head = await repo.head();
    const oids = new Set([...(await repo.refs.list()).values(), ...(head ? [head] : []), ...staged]);
    const { shallow } = await objects.sources();
    for (const oid of oids) {
      process.hold(100);
      const object = await objects.read(oid);
      if ((await hashObject(process, object.type, object.data)) !== oid) {
        await repo.warn(`error: hash mismatch for ${oid}`);
        return 1;
      }
      for (const link of linksOf(oid, object, !shallow.has(oid))) oids.add(link);
    }
  },
);
