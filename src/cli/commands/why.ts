import type { Answer } from '../../api/types.ts'
import { connect } from '../client.ts'
import { nameOf } from '../describe.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import type { Options } from '../options.ts'
import { dateTime } from '../terminal/quantities.ts'
import { bold, dim, hanging, indented, present, type Text } from '../terminal/text.ts'

type Story = Answer<'GET /api/why'>['triggers'][number]

export default async function why(q: string, options: Options): Promise<ExitCode> {
  const client = await connect(options)
  const explanation = await client.call('GET /api/why', { query: { q } })
  present(options, explanation, ({ summary, triggers }) => [bold(summary), ...triggers.flatMap(storyLines)])
  return explanation.found === 'nothing' ? EXIT.refused : EXIT.ok
}

function storyLines({ id, at, sender, excerpt, steps }: Story): Text[] {
  return [
    '',
    [dim(dateTime(at)), '  ', nameOf(sender ?? undefined), '  ', dim(id)],
    ...(excerpt ? [indented(dim(`"${excerpt}"`))] : []),
    ...steps.map(({ text }, index) => indented([`${index + 1}. `, hanging(text, 3)])),
  ]
}
