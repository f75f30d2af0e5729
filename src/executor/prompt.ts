import type { Config } from '../config/schema.ts'
import type { Ticket } from '../domain/ticket.ts'
import { fence, inline, paragraphs, prompt } from '../support/prompts.ts'
import { settingsFor } from './settings.ts'
import { senderOf } from './turn/labels.ts'

const LONGEST_SCOPE = 8000
const TEAM_TEXTS = ['communication', 'scope', 'delivery', 'identities'] as const

function describeMandate({ policy }: Config, { mandate, title, triggerId }: Ticket): string {
  const { scope, strength, sender, rules } = mandate
  const matched = policy.rules.filter(({ id }) => rules.includes(id)).map(({ instruction }) => `- ${instruction}`)
  const grounds =
    strength === 'explicit'
      ? prompt('worker/mandate#explicit', { sender: inline(senderOf(sender) ?? 'the operator') })
      : prompt('worker/mandate#inferred', { rules: matched.join('\n') })
  const cut = scope.length > LONGEST_SCOPE && prompt('worker/turn#cut', { trigger: triggerId })
  return prompt('worker/mandate#mandate', {
    grounds,
    scope: paragraphs(fence(scope.slice(0, LONGEST_SCOPE), { title }), cut),
  })
}

/** The system prompt of a worker. What all Tickets share comes first, for the provider's prefix cache. */
export function workerPrompt(config: Config, ticket?: Ticket): string {
  const { prompts } = settingsFor(config, ticket?.repository ?? null)
  const team = TEAM_TEXTS.flatMap((name) => {
    const text = prompts[name]?.trim()
    return text ? [prompt(`worker/team#${name}`, { text })] : []
  })
  return paragraphs(
    prompt('worker/system'),
    team.length > 0 && prompt('worker/team#introduction'),
    ...team,
    ticket && describeMandate(config, ticket),
  )
}
