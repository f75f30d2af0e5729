import { Fault } from '../../domain/problem.ts'
import { defineSource, type Source, type SourceHost } from '../contract.ts'
import { check } from './check.ts'
import { CiResults } from './ci/results.ts'
import { connect } from './connection.ts'
import { threadOf } from './events.ts'
import { Intake } from './intake/intake.ts'
import { fetchIssue } from './intake/snapshot.ts'
import { conversationOf, eventIds, keyOf, parseReference } from './names.ts'
import { type Options, optionsSchema } from './options.ts'
import { identify, members } from './people.ts'
import { Poller } from './poll.ts'
import { notFound, requirePlace } from './reach.ts'
import { READABLE, read } from './read.ts'
import { createRepositoryPort } from './repository.ts'
import { createTools } from './tools.ts'
import { receiveWebhook } from './webhook.ts'
import { write } from './write.ts'

export default defineSource({ options: optionsSchema, editable: ['handle', 'label', 'receive'], create })

function create(options: Options, host: SourceHost): Source {
  const connection = connect(options, host)
  const { api, site, repositories } = connection
  const intake = new Intake(connection)
  const ci = new CiResults(api)
  let poller: Poller | undefined

  return {
    listens({ place = '', scope, everything }, addressed) {
      const received =
        options.receive.some((name) => name === scope) || (scope === 'issues' && options.conditions.length > 0)
      return repositories.placeOf(place) !== undefined && (addressed || !everything || received)
    },
    async run(signal) {
      poller = new Poller(connection, intake, ci)
      await poller.run(signal)
    },
    webhook: (request) => receiveWebhook(connection, intake, poller, request),
    write: (outgoing) => write(connection, outgoing),
    identify: (name) => identify(connection, name),
    listedAs: ({ name }) => name,
    members: (sync) => members(connection, sync),
    channel(target) {
      const place = parseReference(target, site)
      if (!place) throw new Fault(`${target} is not an issue or a pull request`, 'Write OWNER/NAME#NUMBER')
      return { thread: keyOf(place), address: {} }
    },
    locate(reference) {
      const place = parseReference(reference, site)
      if (!place) return undefined
      const id = place.eventId ?? (place.root ? eventIds.inline(place.root) : eventIds.opened(place))
      return { eventIds: [id, eventIds.notification(conversationOf(place))], thread: keyOf(place) }
    },
    async follow(reference, reach) {
      const conversation = conversationOf(requirePlace(connection, reference, reach))
      const issue = await fetchIssue(api, conversation)
      if (!issue) throw notFound(conversation)
      return threadOf({ conversation, issue })
    },
    reads: { description: READABLE, read: (resource, reach, cursor) => read(connection, ci, resource, reach, cursor) },
    repository: createRepositoryPort(connection),
    tools: createTools(connection),
    environment: ({ repository }) =>
      repository ? [{ key: 'GITHUB_REPOSITORY', value: repository, description: 'The repository on GitHub' }] : [],
    check: () => check(connection),
  }
}
