import { expect, it } from 'vitest'
import { playStory, setUpStory } from './story.ts'

// The demo's test plays it by polling.
it('a GitHub comment becomes a merged pull request, by webhook', async () => {
  const story = await setUpStory('webhook')
  await playStory(story)
  const sent = JSON.stringify(story.model.requests)
  expect([sent.includes(story.github.token), sent.includes('the-model-key')]).toEqual([false, false])
})
