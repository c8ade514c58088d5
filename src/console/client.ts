import { decode } from "../base/bytes.ts";
import type { Remembered } from "../session/calls/approval.ts";
import type { ForwardedPort } from "../session/programs/host-programs.ts";
import type { Session } from "../session/session.ts";
import type { ClientSummary } from "./protocol.ts";

const LONGEST_NAME = 24;
const PORTS_FRESH_MS = 900;

/** A session that the console watches, and what is known of whoever drives it. */
export class Client {
  readonly id: number;
  readonly session: Session;
  name: string | undefined;
  hasLeft = false;
  #ports: readonly ForwardedPort[] = [];
  #portsReadAt = -Infinity;

  constructor(id: number, session: Session) {
    this.id = id;
    this.session = session;
  }

  /** Its answers of "always": about commands, a job's input, and hosts. */
  remembered(): Remembered[] {
    const { approvals, host, secrets } = this.session.parts;
    const hosts = host?.jail?.approvedHosts;
    return [
      ...(approvals?.remembered ?? []),
      ...this.session.jobs.list().flatMap(({ input, result }) => (!result && input?.remembered) || []),
      ...[...(hosts ?? [])].map((endpoint) => ({
        allows: `For the rest of this session, allows connections to ${secrets.maskText(endpoint)}.`,
        forget: () => void hosts?.delete(endpoint),
      })),
    ];
  }

  /** Nothing announces a new server, so a page that is open has this called again and again. */
  async readPorts(): Promise<void> {
    if (this.session.closed || performance.now() - this.#portsReadAt < PORTS_FRESH_MS) return;
    this.#portsReadAt = performance.now();
    this.#ports = (await this.session.parts.host?.jail?.ports()) ?? [];
  }

  summary(): ClientSummary {
    const { id, name, session } = this;
    const { settings, workspace, secrets } = session.parts;
    const worktree = workspace?.worktree;
    return {
      id,
      // A client chooses its name, so only the number tells two apart.
      label: name ? `${id} · ${name.slice(0, LONGEST_NAME)}` : `Client ${id}`,
      state: session.closed ? "ended" : this.hasLeft ? "left" : "connected",
      tags: [worktree ? "worktree" : settings.form, ...(settings.auto ? ["auto"] : [])],
      cwd: decode(secrets.mask(session.cwd)),
      worktree: worktree && { branch: worktree.branch, origin: decode(workspace.origin) },
      ports: session.closed ? [] : this.#ports,
      remembered: session.closed ? [] : [...new Set(this.remembered().map(({ allows }) => allows))],
    };
  }
}
