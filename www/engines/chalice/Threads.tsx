import { Box, Cpu, Lock, LockOpen, type LucideIcon, Mail } from "lucide-preact";
import { pointsAt } from "../../editor/annotations.ts";
import type {
  Balance,
  HeldLock,
  LockMode,
  Party,
  PartyKind,
  ThreadsView,
} from "../../generated/types.ts";
import { useAnswer } from "../../run/hooks.ts";
import type { Run } from "../../run/run.ts";
import { Panel } from "../../ui/controls.tsx";
import { Narration } from "../../ui/Narration.tsx";
import { Prose } from "../../ui/Prose.tsx";
import { Chunks } from "../symex/Chunks.tsx";
import { useStep } from "../symex/step.ts";
import "./threads.css";

const KINDS: Record<PartyKind, { title: string; icon: LucideIcon }> = {
  thread: { title: "Other threads", icon: Cpu },
  monitor: { title: "Monitors", icon: Box },
  channel: { title: "Channels", icon: Mail },
};

const MODES: Record<LockMode, string> = { write: "", read: "for reading", perhaps: "perhaps" };

/** What the thread has is on the left, and those that it deals with are on the right. */
export function Threads({ run }: { run: Run }) {
  const current = useStep(run);
  const latest = useAnswer(run, "symex", current ? { threads: current.id } : null);
  const view = latest?.answer;
  if (!current || !view) return null;
  const { id, step } = current;
  return (
    <>
      <Narration
        context={step.member}
        span={step.span}
        sentence={step.sentence}
        failure={step.failure}
      />
      <div class="state">
        <div class="state-column">
          <Panel title="This thread's permissions">
            <Chunks key={id} chunks={step.heap} empty="None." />
          </Panel>
          <Locks locks={view.locks} />
          <Credits credits={view.credits} />
        </div>
        <div class="state-column" key={latest.query.threads}>
          <Parties parties={view.parties} />
          <LockOrder view={view} />
        </div>
      </div>
    </>
  );
}

function Locks({ locks }: { locks: HeldLock[] }) {
  return (
    <Panel title="Locks held">
      {locks.length === 0 && <p class="empty">None that this method knows of.</p>}
      <ul class="tags">
        {locks.map(({ object, mode }) => (
          <li key={object} class={`tag lock ${mode}`}>
            {mode === "perhaps" ? <LockOpen /> : <Lock />}
            <code>{object}</code> {MODES[mode]}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Credits({ credits }: { credits: Balance[] }) {
  return (
    <Panel title="Credits and debts">
      {credits.length === 0 && <p class="empty">None.</p>}
      <ul class="tags">
        {credits.map(({ channel, balance, isDebt }) => (
          <li key={channel} class={`tag ${isDebt ? "debt" : "credit"}`}>
            <Mail />
            <code>
              {channel}: <b>{balance}</b>
            </code>
            {isDebt && "must send"}
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Parties({ parties }: { parties: Party[] }) {
  if (parties.length === 0) {
    return (
      <Panel title="Threads, monitors and channels">
        <p class="empty">This path has not dealt with any yet.</p>
      </Panel>
    );
  }
  return Object.entries(KINDS).map(([kind, { title }]) => {
    const ofKind = parties.filter((party) => party.kind === kind);
    return (
      ofKind.length > 0 && (
        <Panel key={kind} title={title}>
          <ul class="parties">
            {ofKind.map((party) => (
              <PartyCard key={party.origin.start} party={party} />
            ))}
          </ul>
        </Panel>
      )
    );
  });
}

function PartyCard({ party }: { party: Party }) {
  const { icon: Icon } = KINDS[party.kind];
  return (
    <li class={`party ${party.isActive ? "active" : ""}`} {...pointsAt(party.origin)}>
      <div class="party-name">
        <Icon />
        {party.name && <code>{party.name}</code>}
        <span class="muted">
          <Prose text={party.state} />
        </span>
      </div>
      {party.cargo.length > 0 && (
        <div class={`cargo ${party.hasCargo ? "given" : "taken"}`}>
          <small>{party.hasCargo ? "→ got" : "← gave"}</small>
          <ul class="tags">
            {party.cargo.map(({ location, amount }) => (
              <li key={location} class="tag permission">
                <code>
                  <b>{location}</b> {amount.text}
                </code>
              </li>
            ))}
          </ul>
        </div>
      )}
    </li>
  );
}

function LockOrder({ view }: { view: ThreadsView }) {
  const held = new Set(view.locks.map(({ object }) => object));
  return (
    <Panel title="Lock order">
      {view.chains.length + view.unordered.length === 0 && (
        <p class="empty">No levels are known.</p>
      )}
      <ul class="lock-order">
        {view.chains.map((chain) => (
          <li key={chain.join()}>
            {chain.map((level, index) => (
              <>
                {index > 0 && <code class="muted">{"<<"}</code>}
                <code class={`tag ${held.has(level) ? "lock" : ""}`}>{level}</code>
              </>
            ))}
          </li>
        ))}
        {view.unordered.map(([first, second]) => (
          <li key={`${first} ${second}`} class={`unordered ${view.orderFails ? "failed" : ""}`}>
            <code>{first}</code> and <code>{second}</code> are in no known order.
          </li>
        ))}
      </ul>
    </Panel>
  );
}
