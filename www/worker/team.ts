// Verifies one program's members on several workers. The leader goes through all of them in order,
// and never waits. Its helpers start from the far end and hand it what they find, as entries for
// its cache. So the report is the leader's own, whichever helper is early, late or lost.

import { Alarm } from "./alarm.ts";
import type { Job, Progress } from "./protocol.ts";
import { type Environment, Supervisor } from "./supervisor.ts";

/** A run that is over sooner would not repay the start of a worker. */
const ALONE_MILLISECONDS = 150;

export class Team {
  readonly leader: Supervisor;
  private helpers: Supervisor[] = [];
  private readonly call = new Alarm();

  constructor(
    private readonly environment: Environment,
    private readonly mostHelpers: number,
  ) {
    this.leader = new Supervisor(environment, (job, members) => {
      this.release();
      if (mostHelpers > 0) this.call.set(ALONE_MILLISECONDS, () => this.deal(job, members));
    });
  }

  start(job: Job, tell: (progress: Progress) => void): void {
    this.release();
    this.leader.start(job, (progress) => {
      if (progress.status.phase !== "running") this.release();
      tell(progress);
    });
  }

  dismiss(): void {
    this.release();
    this.leader.dismiss();
  }

  private deal({ request }: Job, members: number[]): void {
    const count = Math.min(this.mostHelpers, members.length);
    this.helpers = Array.from({ length: count }, (_, turn) => {
      const helper = new Supervisor(this.environment);
      const share = members.filter((_, index) => index % count === turn);
      helper.start({ request, share }, ({ findings }) => findings && this.leader.learn(findings));
      return helper;
    });
  }

  private release(): void {
    this.call.clear();
    for (const helper of this.helpers.splice(0)) helper.dismiss();
  }
}
