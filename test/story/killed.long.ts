import { expect, it } from 'vitest'
import { playStory, setUpStory } from './story.ts'

it(
  'kill -9 at every step continues the story, with no second Ticket, comment or pull request',
  { timeout: 500_000 },
  async () => {
    const story = await setUpStory('polling')
    const seen = new Set()
    const crashOnce = (moment: string) => seen.has(moment) || (seen.add(moment), void story.crash())

    // GitHub has taken the write, and its answer never arrives.
    story.github.traffic.on('exchange', ({ method, path, request }) => {
      if (method === 'POST' && !path.startsWith('/graphql')) crashOnce(`${path} ${request}`)
    })
    // The worker is about to take a step that is seen from outside, or has just committed.
    const script = story.model.script
    story.model.script = async (request) => {
      const reply = await script(request)
      const [call] = reply.calls ?? []
      if (['publish', 'report'].includes(call?.name))
        crashOnce(`${call.name} ${call.args.summary ?? request.results.at(-1).slice(0, 12)}`)
      return reply
    }

    // People write while the service is down.
    await playStory(story, (action) => story.crash(action))
    expect(story.kills).toBeGreaterThanOrEqual(12)
  },
)
