import type { AssignmentId } from '../domain/ids.ts'
import { EMPTY_POLICY } from '../domain/policy.ts'
import { findPolicy, readControls } from '../store/queries/controls.ts'
import type { Db, Store } from '../store/store.ts'
import { claimAssignment, interruptAssignment, sessionOpened, wakeTicket } from './assignments.ts'
import { triageSubmitted } from './batch.ts'
import { saveCheckpoint } from './checkpoints.ts'
import { Command, type Controls, type Ports } from './command.ts'
import { beginEval, decide, evaluateAgain, failEval } from './evals.ts'
import { dismissWrite, resendWrite } from './failed-writes.ts'
import { acknowledge, recordRefusal, reply, writeForTool } from './messages.ts'
import { nodeJoined, nodeLeft, recoverNode } from './nodes.ts'
import { approveTicket, pause, retryTicket, stopTicket, tellTicket, unpause } from './operator.ts'
import { adoptPolicy } from './policy.ts'
import { clearProblem, raiseProblem } from './problems.ts'
import { clearToPush, noteRead, pushed } from './publish.ts'
import { receive } from './receive.ts'
import { report } from './report.ts'
import { expire } from './retention.ts'
import { settle } from './settle.ts'
import { recordEvalUsage, recordTicketUsage, spendingBar } from './spending.ts'
import { dropSubscriptions, follow, handBack, unfollow } from './subscriptions.ts'
import { beginTurn, offerSteering, steeringTaken, turnEnded } from './turns.ts'
import { announce, beginWrite, writeDelayed, writeRejected, writeSent } from './writes.ts'

export type Engine = ReturnType<typeof createEngine>

/** The only writer of domain state. Each command is one transaction, and answers once that is durable. */
export function createEngine(store: Store, ports: Ports) {
  let inForce = { policyVersion: '', policy: EMPTY_POLICY }

  /** A version is a hash of its Policy, so one that was read once never needs reading again. */
  async function controls(db: Db): Promise<Controls> {
    const { policyVersion, paused } = await readControls(db)
    if (policyVersion === null) return { policyVersion: '', policy: EMPTY_POLICY, paused }
    if (policyVersion === inForce.policyVersion) return { ...inForce, paused }
    inForce = { policyVersion, policy: (await findPolicy(db, policyVersion)) ?? EMPTY_POLICY }
    return { ...inForce, paused }
  }

  function command<Arguments extends unknown[], Result>(body: (c: Command, ...args: Arguments) => Promise<Result>) {
    return (...args: Arguments): Promise<Result> =>
      store.transact(async (transaction) => {
        const c = new Command(transaction, ports, await controls(transaction.db))
        const result = await body(c, ...args)
        await triageSubmitted(c)
        for (const ticket of c.touched) await settle(c, ticket)
        return result
      })
  }

  return {
    controls: () => controls(store.db),
    spendingBar: (id: AssignmentId) => spendingBar(store.db, ports, id),

    // Sources
    receive: command(receive),
    beginWrite: command(beginWrite),
    writeSent: command(writeSent),
    writeDelayed: command(writeDelayed),
    writeRejected: command(writeRejected),

    // The Main Session
    beginEval: command(beginEval),
    decide: command(decide),
    failEval: command(failEval),
    recordEvalUsage: command(recordEvalUsage),

    // The Executor
    claimAssignment: command(claimAssignment),
    sessionOpened: command(sessionOpened),
    beginTurn: command(beginTurn),
    offerSteering: command(offerSteering),
    steeringTaken: command(steeringTaken),
    turnEnded: command(turnEnded),
    saveCheckpoint: command(saveCheckpoint),
    interruptAssignment: command(interruptAssignment),
    recordTicketUsage: command(recordTicketUsage),

    // A worker's tools
    report: command(report),
    acknowledge: command(acknowledge),
    reply: command(reply),
    writeForTool: command(writeForTool),
    clearToPush: command(clearToPush),
    pushed: command(pushed),
    noteRead: command(noteRead),
    handBack: command(handBack),
    follow: command(follow),
    unfollow: command(unfollow),
    recordRefusal: command(recordRefusal),

    // An operator
    stopTicket: command(stopTicket),
    retryTicket: command(retryTicket),
    approveTicket: command(approveTicket),
    tellTicket: command(tellTicket),
    evaluateAgain: command(evaluateAgain),
    dropSubscriptions: command(dropSubscriptions),
    resendWrite: command(resendWrite),
    dismissWrite: command(dismissWrite),
    pause: command(pause),
    unpause: command(unpause),

    // The service
    adoptPolicy: command(adoptPolicy),
    recoverNode: command(recoverNode),
    nodeJoined: command(nodeJoined),
    nodeLeft: command(nodeLeft),
    wakeTicket: command(wakeTicket),
    announce: command(announce),
    expire: command(expire),
    raiseProblem: command(raiseProblem),
    clearProblem: command(clearProblem),
  }
}
