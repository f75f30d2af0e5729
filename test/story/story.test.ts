import { expect, it } from 'vitest'
import { playStory, setUpStory } from './story.ts'

it.for(['webhook', 'polling'])('a GitHub comment becomes a merged pull request, by %s', async (by) => {
  const story = await setUpStory(by)
  await playStory(story)
  const sent = JSON.stringify(story.model.requests)
  expect([sent.includes(story.github.token), sent.includes('the-model-key')]).toEqual([false, false])
})
