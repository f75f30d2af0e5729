import { z } from 'zod'
import type { Config } from '../config/schema.ts'
import type { Rule } from '../domain/policy.ts'
import { paragraphs, prompt } from '../support/prompts.ts'
import { decideInput } from './answers.ts'
import { LOOKUPS } from './lookups.ts'
import type { Tool } from './model.ts'
import { jsonLines } from './present.ts'

export const DECIDE = 'decide'

/** What the Main Session is sent ahead of every batch. It is the same each time, so a provider's prefix cache holds it. */
export interface Briefing {
  system: string
  tools: Tool[]
}

let tools: Tool[] | undefined

function toolOf(name: string, description: string, input: z.ZodType): Tool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { target: 'draft-7' })
  return { type: 'function', name, description, inputSchema: inputSchema as Tool['inputSchema'] }
}

/** The accept mode is not in it, so that `observe` shows what `auto` would do. */
export function briefing(team: Config['prompts'], rules: Pick<Rule, 'id' | 'instruction' | 'enabled'>[]): Briefing {
  tools ??= [
    toolOf(DECIDE, 'Gives your answers for the whole batch, and ends your work.', decideInput),
    ...[...LOOKUPS].map(([name, { description, input }]) => toolOf(name, description, input)),
  ]
  const enabled = rules.filter((rule) => rule.enabled).map(({ id, instruction }) => ({ id, instruction }))
  const sections = Object.entries(team).map(([topic, text]) => text?.trim() && `## ${topic}\n\n${text.trim()}`)
  const system = paragraphs(
    prompt('orchestrator/system'),
    enabled.length > 0 && prompt('orchestrator/rules', { rules: jsonLines(enabled) }),
    sections.some(Boolean) && prompt('orchestrator/team', { sections: paragraphs(...sections) }),
  )
  return { system, tools }
}

/** Exactly what this role is sent under a configuration. */
export function orchestratorBriefing(config: Pick<Config, 'prompts' | 'policy'>): Briefing {
  return briefing(config.prompts, config.policy.rules)
}
