import { describe, expect, it } from 'vitest'
import { gate } from '../../src/domain/gate.ts'
import { actorNamed, policyWith } from '../support/world.ts'

const PLAIN = {
  source: 'hub',
  scope: 'comments',
  addressed: false,
  followUp: false,
  instruction: false,
  onOwnPullRequest: false,
}
const addressed = { addressed: true }
const followUp = { followUp: true }

describe('the Gate', () => {
  it.for([
    ['a listed bot that addresses the agent', 'lint[bot]', addressed, {}, 'inferred'],
    ['a listed bot where the Source receives everything', 'lint[bot]', { everything: true }, {}, 'inferred'],
    ['a listed bot otherwise', 'lint[bot]', {}, {}, null],
    ['another bot', 'other[bot]', { ...addressed, everything: true }, { unlistedAddressed: 'explicit' }, null],
    ['a listed person who addresses the agent', 'alice', addressed, {}, 'explicit'],
    ["a listed person on a Ticket's own Thread", 'alice', followUp, { listedUnaddressed: 'ignore' }, 'explicit'],
    ['a listed person otherwise', 'alice', {}, {}, 'inferred'],
    ['a listed person otherwise, by the cell', 'alice', {}, { listedUnaddressed: 'ignore' }, null],
    [
      'an unlisted person made explicit by the cell',
      'mallory',
      { ...addressed, ...followUp },
      { unlistedAddressed: 'explicit' },
      'explicit',
    ],
    ["an unlisted person on a Ticket's own Thread", 'mallory', { ...addressed, ...followUp }, {}, 'inferred'],
    ['an unlisted person who addresses the agent', 'mallory', addressed, {}, null],
    [
      'an unlisted person who addresses the agent, by the cell',
      'mallory',
      addressed,
      { unlistedAddressed: 'inferred' },
      'inferred',
    ],
    ['an unlisted person otherwise', 'mallory', {}, { unlistedAddressed: 'explicit' }, null],
    ['an unlisted person otherwise, by the cell', 'mallory', {}, { unlistedUnaddressed: 'inferred' }, 'inferred'],
    ["the operator's instruction", null, { instruction: true }, { automatic: 'ignore' }, 'explicit'],
    ['CI or a condition', null, {}, {}, 'inferred'],
    ['CI or a condition, by the cell', null, {}, { automatic: 'ignore' }, null],
    ["a listed bot on the agent's own pull request", 'lint[bot]', { ...addressed, onOwnPullRequest: true }, {}, null],
    ['a listed person of another Source', 'alice', { ...addressed, source: 'elsewhere' }, {}, null],
  ])('gives %s its Strength', ([, from, situation, cells, strength]) => {
    expect(gate(policyWith({ cells }), actorNamed(from), { ...PLAIN, ...situation }).strength).toBe(strength)
  })

  it('has a row of cells for each receiving scope', () => {
    const policy = policyWith()
    policy.sources.hub.admission = { issues: { unlistedUnaddressed: 'inferred' } }
    const strengthIn = (scope) => gate(policy, actorNamed('mallory'), { ...PLAIN, scope }).strength
    expect([strengthIn('issues'), strengthIn('comments')]).toEqual(['inferred', null])
  })

  it('lists a person by id, never by name, and only in their places', () => {
    const policy = policyWith()
    policy.sources.hub.allowed = [{ id: '1', name: 'alice', places: ['acme/widgets'] }]
    const listed = (id, place) => gate(policy, { type: 'person', id, name: 'alice' }, { ...PLAIN, place }).listed
    expect([listed('1', 'acme/widgets'), listed('2', 'acme/widgets'), listed('1', 'acme/other')]).toEqual([
      true,
      false,
      false,
    ])
  })

  it('in the mode off admits explicit requests only', () => {
    const strength = (situation) =>
      gate(policyWith({ mode: 'off' }), actorNamed('alice'), { ...PLAIN, ...situation }).strength
    expect([strength(addressed), strength({})]).toEqual(['explicit', null])
  })
})
