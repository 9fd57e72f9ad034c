import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { HOUR, MINUTE, SECOND } from '#protocol'
import { newConversation, stateOf, step } from './conversation.ts'
import { afterRestart } from './request.ts'

const away = { lastKey: 1, idleMs: HOUR }
const typedBefore = { lastKey: 1, idleMs: 12 * SECOND }
const typesNow = { lastKey: 2, idleMs: 0 }
const allow = { kind: 'allow' }

function requestOf(id, changes = {}) {
  const waiting = { stage: 'asking', since: 0, askedAt: 0, expiresAt: 24 * HOUR, screens: ['phone', 'desktop'] }
  return { id, ...waiting, hidesPrompt: false, mayBlockPerson: false, outlastsTurn: false, keyBefore: 1, ...changes }
}

/** A conversation, and all that it has done. */
function play(start = {}) {
  const run = {
    conversation: newConversation(0),
    moment: { now: 0, keyboard: away, typingMs: 30 * SECOND, outageMs: 0, ...start },
    effects: [],
    see(observation, changes) {
      Object.assign(run.moment, changes)
      const next = step(run.conversation, observation, run.moment)
      run.conversation = next.conversation
      run.effects.push(...next.effects)
      return run
    },
    ask: (changes, holdMs = 0) => run.see({ type: 'asked', request: requestOf('r', changes), summary: 'ls', holdMs }),
    tell: (observation, moment) => run.see({ type: 'request', id: 'r', observation }, moment),
    look: (seen, moment) =>
      run.tell({ type: 'looked', prompt: 'unknown', hasDialog: false, isCallerAlive: true, ...seen }, moment),
    /** What a new link makes of the saved conversation. */
    restart() {
      const saved = JSON.parse(JSON.stringify(run.conversation))
      const requests = saved.requests.flatMap((request) => afterRestart(request, run.moment.now) ?? [])
      run.conversation = { ...saved, requests }
      return run
    },
    tick: (activity, now) => run.see({ type: 'tick', activity }, { now }),
    of: (type) => run.effects.filter((effect) => effect.type === type),
    told: () => run.of('tell').map(({ outcome }) => outcome.decision?.kind ?? outcome.type),
    receipts: () => run.of('receipt').map(({ ending }) => [ending.state, ending.reason].filter(Boolean).join(' ')),
    rung: () => run.of('notify').flatMap(({ urgency, body }) => (urgency === 'none' ? [] : [body.subject.kind])),
    state: () => stateOf(run.conversation),
  }
  return run
}

const hidden = { hidesPrompt: true, mayBlockPerson: true, outlastsTurn: true }
const handedBack = [['handed_back'], ['handed_back stepped_aside']]
const waits = [[], []]

describe('a request', () => {
  // biome-ignore format: one row for each situation
  test.each([
    ['whose prompt shows waits while the user types', {}, {}, { keyboard: typesNow }, waits],
    ['whose prompt shows waits through an outage', {}, {}, { keyboard: typesNow, outageMs: HOUR }, waits],
    ['whose prompt shows closes when the user answers there', {}, { prompt: 'ended' }, { now: 5000, keyboard: typesNow }, [['withdrawn'], ['withdrawn terminal']]],
    ['that ends with nobody at the keyboard is not put down to the terminal', {}, { prompt: 'ended' }, { now: 5000 }, [['withdrawn'], ['withdrawn unknown']]],
    ['that ends before anyone could have read it is not either', {}, { prompt: 'ended' }, { now: 200, keyboard: typesNow }, [['withdrawn'], ['withdrawn unknown']]],
    ["that is hidden behind the mod's dialog waits whatever is typed", hidden, { hasDialog: true }, { keyboard: typesNow, outageMs: HOUR }, waits],
    ["that is hidden behind the mod's dialog waits where no terminal can be seen", hidden, { hasDialog: true }, { keyboard: undefined, now: HOUR }, waits],
    ['that is hidden waits though the user typed just before it', hidden, {}, { keyboard: typedBefore }, waits],
    ['that is hidden is handed back at input that comes after it', hidden, {}, { keyboard: typesNow }, handedBack],
    ['that is hidden waits through an outage while the user is away', hidden, {}, { outageMs: HOUR }, waits],
    ['that is hidden is handed back in an outage if the user has just typed', hidden, {}, { keyboard: typedBefore, outageMs: 4000 }, handedBack],
    ['that is hidden keeps its time-out through such an outage', { ...hidden, denyAt: HOUR }, {}, { keyboard: typedBefore, outageMs: 4000 }, waits],
    ['that is hidden waits for under two minutes where no terminal can be seen', hidden, {}, { keyboard: undefined, now: 119_000 }, waits],
    ['that is hidden is handed back after two minutes where no terminal can be seen', hidden, {}, { keyboard: undefined, now: 2 * MINUTE }, handedBack],
    ['that the agent gives up on says so', { givesUpAt: 2 * MINUTE }, { prompt: 'ended' }, { now: 2 * MINUTE }, [['withdrawn'], ['expired agent_timed_out']]],
    ["is denied by the user's own time-out", { denyAt: MINUTE }, {}, { now: MINUTE }, [['timed_out'], ['expired timed_out']]],
    ['waits for a day', {}, {}, { now: 24 * HOUR - 1 }, waits],
    ['expires after a day, with no decision', {}, {}, { now: 24 * HOUR }, [['expired'], ['expired']]],
    ['whose plan has changed is asked again', {}, { prompt: 'changed' }, {}, [['changed'], ['withdrawn changed']]],
  ])('%s', (_, request, seen, moment, [told, receipts]) => {
    const run = play().ask(request).look(seen, moment)
    expect([run.told(), run.receipts()]).toEqual([told, receipts])
  })

  test("is handed back by the mod's dialog, and then takes no answer", () => {
    const run = play().ask(hidden).tell({ type: 'taken_back' })
    run.tell({ type: 'decided', decision: allow, answer: 'hash', prompt: 'open' })
    expect([run.told(), run.receipts(), run.state()]).toEqual([...handedBack, 'needs_you'])
  })

  test('of a script closes when the relay stays away, since no terminal has a prompt for it', () => {
    const run = play().ask({ isScript: true, outlastsTurn: true, patienceMs: MINUTE }).look({}, { outageMs: MINUTE })
    expect([run.told(), run.receipts(), run.state()]).toEqual([['withdrawn'], ['withdrawn gone'], 'idle'])
  })

  test('whose ring was held before the host restarted is not held until the new clock gets there', () => {
    const run = play({ now: 100 * HOUR, keyboard: typesNow }).ask()
    expect(run.see({ type: 'tick', activity: 'busy' }, { now: MINUTE, keyboard: away }).of('ring')).toHaveLength(1)
  })

  test('is sent at once, and rings only if no other hook has decided within its hold', () => {
    const decided = play().ask({}, 1200).look({ prompt: 'ended' }, { now: 300 }).tick('busy', 5000)
    expect([decided.of('ask'), decided.of('ring')]).toEqual([[{ type: 'ask', id: 'r', holdMs: 1200 }], []])
    expect(play().ask({}, 1200).tick('busy', 1200).tick('busy', 5000).of('ring')).toHaveLength(1)
  })

  test('is held back by typing for two minutes at most', () => {
    const run = play({ keyboard: typesNow }).ask()
    for (let now = 0; now < 2 * MINUTE; now += 10 * SECOND) run.tick('busy', now)
    expect([run.of('hold').length > 0, run.of('ring')]).toEqual([true, []])
    expect(run.tick('busy', 2 * MINUTE).of('ring')).toHaveLength(1)
  })

  test('says in its receipt when a stop had to be dropped', () => {
    const stop = (prompt) =>
      play()
        .ask()
        .tell({ type: 'decided', decision: { kind: 'deny', stop: true }, answer: 'hash', prompt })
    expect([stop('open').of('tell')[0].outcome.decision.stop, stop('open').receipts()]).toEqual([true, ['delivered']])
    expect([stop('unknown').of('tell')[0].outcome.decision.stop, stop('unknown').receipts()]).toEqual([
      false,
      ['delivered not_stopped'],
    ])
  })

  test('that nobody can answer is handed back, unless a time-out is to deny it', () => {
    const cutOff = (changes) =>
      play()
        .ask(changes)
        .tell({ type: 'unanswerable', screen: 'phone' })
        .tell({ type: 'unanswerable', screen: 'desktop' })
    expect(cutOff().told()).toEqual(['handed_back'])
    expect(cutOff({ denyAt: MINUTE }).look({}, { now: MINUTE }).told()).toEqual(['timed_out'])
  })

  test('whose caller has hung up waits for it to come back, and closes once it is dead', () => {
    const run = play().ask().tell({ type: 'hung_up' }).look({}, { now: 5000 })
    expect(run.receipts()).toEqual([])
    expect(run.look({ isCallerAlive: false }).receipts()).toEqual(['withdrawn unknown'])
  })

  test.each([
    ['its caller has hung up', (run) => run.tell({ type: 'hung_up' })],
    ['the link has restarted', (run) => run.restart()],
  ])('takes no answer after %s, until the caller is back to hear it', (_, interrupt) => {
    const answer = { type: 'decided', decision: allow, answer: 'hash', prompt: 'open' }
    const run = interrupt(play().ask()).tell(answer)
    expect([run.told(), run.receipts()]).toEqual(waits)
    expect([run.ask().tell(answer).told(), run.receipts()]).toEqual([['allow'], ['delivered']])
  })

  test('that was handed back before a restart is not asked again, and ends with the turn', () => {
    const run = play().ask(hidden).tell({ type: 'taken_back' }).restart().ask(hidden)
    expect([run.told(), run.of('ask').length]).toEqual([['handed_back', 'handed_back'], 1])
    expect(run.see({ type: 'interrupted', id: 'i', atTerminal: true }).state()).toBe('idle')
  })

  test('of a script is left open by a restart, since the script may go on waiting by itself', () => {
    const run = play().ask({ isScript: true }).restart().look({ isCallerAlive: false }, { now: MINUTE })
    expect(run.receipts()).toEqual([])
  })

  test('that is only a notice is sent once, however often its hook calls while it is held', () => {
    const notice = {
      type: 'notice',
      id: 'n',
      body: { subject: { kind: 'attention', message: 'Hi' } },
      urgency: 'normal',
    }
    expect(play({ keyboard: typesNow }).see(notice).see(notice).rung()).toEqual(['attention'])
  })
})

describe('the end of a turn', () => {
  const prompted = (id, prompt) => ({ type: 'prompted', id, prompt })
  const stopped = (id, waitsFor) => ({ type: 'stopped', id, message: id, running: [], waitsFor })
  const said = (run) =>
    run.of('notify').flatMap(({ body }) => (body.subject.kind === 'said' ? body.subject.message : []))

  test('rings once when another hook has continued the turn three times', () => {
    const run = play().see(prompted('p', 'Go'))
    for (const [index, id] of ['one', 'two', 'three', 'four'].entries())
      run.see(stopped(id)).tick('busy', 5000 * (index + 1))
    expect([run.rung(), run.state()]).toEqual([[], 'working'])
    run.tick('idle', 30_000)
    expect([run.rung(), said(run), run.state()]).toEqual([['finished'], ['one', 'two', 'three'], 'idle'])
  })

  test.each(['monitor', 'subagent'])(
    'waits for a %s, and what the agent says meanwhile is told at once',
    (waitsFor) => {
      const run = play().see(prompted('p', 'Go')).see(stopped('Which one?', waitsFor)).tick('idle', 1000)
      expect([run.rung(), said(run), run.state()]).toEqual([[], ['Which one?'], 'working'])
      // Two tasks end together, and the agent is idle for a moment between its turns for them.
      run.see(prompted('q')).see(stopped('One is done'), { now: 8000 }).tick('idle', 8100)
      run.see(prompted('r')).see(stopped('Done'), { now: 9000 }).tick('idle', 9700)
      expect(run.of('notify').at(-1).body.subject).toMatchObject({
        kind: 'finished',
        message: 'Done',
        durationMs: 9000,
      })
      expect(run.rung()).toEqual(['finished'])
    },
  )

  test('rings once when its hooks call again, as they do after a slow reply', () => {
    const run = play().see(prompted('p', 'Go')).see(stopped('Done')).see(stopped('Done')).see(prompted('p', 'Go'))
    run.tick('idle', 1000).see(stopped('Done')).tick('idle', 2000)
    expect([run.rung(), said(run), run.state()]).toEqual([['finished'], [], 'idle'])
  })

  test('rings in the end for a monitor that never ends', () => {
    expect(
      play()
        .see(stopped('Watching', 'monitor'))
        .tick('idle', 10 * MINUTE)
        .rung(),
    ).toEqual(['finished'])
  })

  test('does not ring when the user has come back before its hold was over', () => {
    const run = play({ keyboard: typesNow }).see(stopped('Done')).tick('idle', 1).see(prompted('p', 'More'))
    expect([run.receipts(), run.tick('busy', HOUR).of('ring')]).toEqual([['withdrawn moved_on'], []])
  })

  test.each([
    ['an interruption', [{ type: 'interrupted', id: 'i', atTerminal: true }], 'idle', []],
    ['a failure', [{ type: 'failed', id: 'f', reason: 'rate_limit', message: 'Later' }], 'idle', ['failed']],
    ['leaving', [{ type: 'closed', id: 'c', abruptly: false }], 'ended', []],
    [
      'a closed terminal',
      [
        { type: 'closed', id: 'c', abruptly: true },
        { type: 'died', id: 'd' },
      ],
      'lost',
      ['lost'],
    ],
    [
      'a killed agent',
      [
        { type: 'died', id: 'd' },
        { type: 'died', id: 'd' },
      ],
      'lost',
      ['lost'],
    ],
    ['the end of a run', [stopped('Done'), { type: 'closed', id: 'c', abruptly: true }], 'ended', ['finished']],
  ])('by %s gives the true state', (_, observations, state, rung) => {
    const run = play().see(prompted('p', 'Go'))
    for (const observation of observations) run.see(observation)
    expect([run.state(), run.rung()]).toEqual([state, rung])
  })

  test('that no hook told of is learnt from the agent, and rings nobody', () => {
    const run = play().see(prompted('p', 'Go')).tick('idle', 100).tick('idle', 1000)
    expect(run.state()).toBe('working')
    expect([run.tick('idle', 2200).state(), run.rung()]).toEqual(['idle', []])
  })
})

test('in any order of observations, repeats and crashes, a request ends once, and only its answer decides it', () => {
  const id = fc.constantFrom('a', 'b', 'c')
  const prompt = fc.constantFrom('open', 'unknown', 'unknown', 'answered', 'ended', 'changed')
  const ofRequest = fc.oneof(
    fc.record({ type: fc.constant('looked'), prompt, hasDialog: fc.boolean(), isCallerAlive: fc.boolean() }),
    fc.record({
      type: fc.constant('decided'),
      decision: fc.constantFrom(allow, { kind: 'deny' }),
      answer: fc.constant('hash'),
      prompt,
    }),
    fc.record({ type: fc.constant('unanswerable'), screen: fc.constantFrom('phone', 'desktop') }),
    fc.constantFrom({ type: 'hung_up' }, { type: 'taken_back' }, { type: 'over', reason: 'gone' }),
  )
  const report = fc.constantFrom(
    { type: 'opened' },
    { type: 'prompted', prompt: 'Go' },
    { type: 'stopped', message: 'Done', running: [] },
    { type: 'stopped', message: 'Soon', running: [], waitsFor: 'subagent' },
    { type: 'failed', reason: 'unknown', message: 'Oh' },
    { type: 'interrupted', atTerminal: true },
    { type: 'closed', abruptly: true },
    { type: 'died' },
  )
  const happening = fc.oneof(
    { weight: 2, arbitrary: fc.record({ ask: id, hides: fc.boolean(), denies: fc.boolean() }) },
    { weight: 5, arbitrary: fc.record({ type: fc.constant('request'), id, observation: ofRequest }) },
    { weight: 2, arbitrary: fc.record({ report, repeats: fc.integer({ min: 1, max: 3 }) }) },
    {
      weight: 2,
      arbitrary: fc.record({ type: fc.constant('tick'), activity: fc.constantFrom('busy', 'idle', 'unknown') }),
    },
    { weight: 1, arbitrary: fc.constant({ crash: true }) },
  )
  const moment = fc.record({
    passes: fc.constantFrom(0, 300, 5000, 3 * MINUTE),
    keyboard: fc.constantFrom(undefined, away, typesNow),
    outageMs: fc.constantFrom(0, 0, 5000),
  })

  const holds = (script) => {
    const run = play()
    const told = (name) => run.of('tell').filter((effect) => effect.id === name)
    const ends = (name) =>
      run.of('receipt').filter((effect) => effect.id === name && effect.ending.state !== 'handed_back')
    const asked = new Set()
    for (const [index, [what, { passes, ...rest }]] of script.entries()) {
      Object.assign(run.moment, rest, { now: run.moment.now + passes })
      const before = run.effects.length
      // A caller that has been told anything has exited, and so never asks again.
      if (what.ask && told(what.ask).length === 0) {
        asked.add(what.ask)
        const request = requestOf(what.ask, { ...(what.hides && hidden), denyAt: what.denies ? MINUTE : undefined })
        run.see({ type: 'asked', request, summary: 'ls', holdMs: 1200 })
      } else if (what.crash) run.restart()
      else if (what.report) {
        for (let count = 0; count < what.repeats; count++) run.see({ ...what.report, id: `report ${index}` })
      } else if (what.type) run.see(what)

      for (const { id, outcome } of run.effects.slice(before).filter(({ outcome }) => outcome?.type === 'decided')) {
        expect(what).toMatchObject({ id, observation: { type: 'decided', decision: outcome.decision } })
        expect(['open', 'unknown']).toContain(what.observation.prompt)
      }
    }
    run.see({ type: 'opened', id: 'last' }).see({ type: 'died', id: 'end' })
    for (const name of asked) {
      const decisions = told(name).filter(({ outcome }) => ['decided', 'timed_out'].includes(outcome.type))
      expect(ends(name)).toHaveLength(1)
      expect(decisions.length).toBeLessThanOrEqual(1)
      if (decisions.length === 1) expect(told(name)).toEqual(decisions)
      expect(ends(name)[0].ending.state === 'delivered').toBe(decisions[0]?.outcome.type === 'decided')
    }
    // The relay stores one id once, so a thing rings once if it always has the same id, and no two things share one.
    const loud = run.of('notify').filter(({ urgency }) => urgency !== 'none')
    for (const { id, body } of loud) expect(loud.find((other) => other.id === id).body).toEqual(body)
    const rings = run.of('ring').map((effect) => effect.id)
    expect(rings).toEqual([...new Set(rings)])
  }
  fc.assert(fc.property(fc.array(fc.tuple(happening, moment), { maxLength: 40, size: 'max' }), holds), {
    seed: 11,
    numRuns: 1500,
  })
})
