import type { Stage } from './stage.ts'

/** One conversation, as the people in it see it. */
export interface Place {
  /** For the inbox it resolves once that is acknowledged, and only there can it leave the agent unaddressed. */
  say(who: string, text: string, addressed?: boolean): Promise<void>
  /** The platform delivers the latest message once more. */
  repeat(): Promise<void>
  /** The agent has shown that it took the first message. */
  received(): boolean | Promise<boolean>
  /** What the agent has written here. */
  heard(): string[] | Promise<string[]>
}

export function commentsOf(conversation): string[] {
  const inline = conversation.inlineComments ?? []
  return [...conversation.comments, ...inline].filter(({ author }) => author === 'helper').map(({ body }) => body)
}

function issue({ repository, github }: Stage): Place {
  const opened = repository.openIssue('alice', { title: 'Something is wrong', body: 'It should be right.' })
  return {
    say: async (who, text) => void opened.comment(who, `@helper ${text}`),
    async repeat() {
      for (const delivery of github.webhooks.deliveries.slice(-1)) github.webhooks.redeliver(delivery)
    },
    received: () => opened.comments[0].reactions.length > 0,
    heard: () => commentsOf(opened),
  }
}

function topic({ feishu, team, moments }: Stage): Place {
  const written = []
  return {
    async say(who, text) {
      const [root] = written
      const sender = feishu.person(who)
      written.push(root ? team.reply(sender, root, `@helper ${text}`) : team.say(sender, `@helper ${text}`))
      if (feishu.socket.connected) moments.emit('intake')
    },
    repeat: async () => feishu.replay(written.at(-1)),
    received: () => written[0].reactions.length > 0,
    heard: () => feishu.sent().flatMap(({ root, text }) => (root === written[0] ? text : [])),
  }
}

function inboxThread({ ask }: Stage, thread: string): Place {
  let [count, event] = [0, {}]
  const submit = () => ask('/api/sources/local/events', event)
  const writes = async () => (await ask(`/api/threads/local:${thread}/writes`)).items ?? []
  return {
    async say(who, text, addressed) {
      event = { id: `${thread}.${++count}`, thread, actor: { id: who }, text, addressed }
      await submit()
    },
    async repeat() {
      const { status } = await submit()
      if (status !== 'duplicate') throw new Error(`An event that was acknowledged is now taken as ${status}`)
    },
    received: async () => (await writes()).length > 0,
    heard: async () => (await writes()).flatMap(({ content }) => content.text ?? []),
  }
}

export const PLACES = { github: issue, feishu: topic, inbox: inboxThread }
