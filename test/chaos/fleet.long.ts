import { expect, test } from 'vitest'
import { runChaos } from './chaos.ts'

test(
  'three nodes lose nothing while they are killed and frozen and PostgreSQL restarts',
  { timeout: 600_000 },
  async () => {
    const { violations, figures, kept } = await runChaos({ kills: 3, seed: 1, nodes: 3 })
    expect(violations, `See ${kept}`).toEqual({})
    expect(figures.havoc).toMatchObject({ kills: 3, 'long freezes': 1, 'short freezes': 1, 'PostgreSQL restarts': 1 })
  },
)
