import { Inbox } from 'lucide-react'
import { useState } from 'react'
import { navigate } from 'wouter/use-browser-location'
import { threadPath } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Composer } from '../components/composer.tsx'
import { Dialog } from '../components/dialog.tsx'
import { Loaded } from '../components/loaded.tsx'
import { Empty } from '../components/page.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { writeAsOperator } from '../records/operator.ts'

const t = words({
  request: ['Request', '请求'],
  placeholder: ['Say what should be done, as you would to a teammate…', '像对同事那样，说明要做什么…'],
  through: ['Through', '经由'],
  noInbox: ['There is no inbox Source', '没有 inbox 来源'],
  noInboxHint: [
    'Add a Source with “kind: inbox” to the configuration file, and put “operator” on its allowed list.',
    '请在配置文件中添加一个“kind: inbox”的来源，并把 operator 加入其允许列表。',
  ],
})

export function AskDialog({ onClose }: { onClose: () => void }) {
  const sources = useRead('GET /api/sources', {})
  const [chosen, choose] = useState<string>()
  return (
    <Dialog title={common.ask} onClose={onClose}>
      <Loaded query={sources}>
        {({ items }) => {
          const inboxes = items.filter((each) => each.takesEvents && each.enabled).map(({ name }) => name)
          const source = chosen ?? inboxes[0]
          if (!source) return <Empty icon={Inbox} title={t.noInbox} hint={t.noInboxHint} />
          const send = async (text: string, id: string) => {
            const thread = `ask-${id}`
            await writeAsOperator(source, { id, thread, text })
            onClose()
            navigate(threadPath(`${source}:${thread}`))
          }
          return (
            <Composer draft="ask" label={t.request} placeholder={t.placeholder} send={send} autoFocus>
              {t.through}
              {inboxes.length === 1 ? (
                <b>{source}</b>
              ) : (
                <select
                  className="input"
                  aria-label={common.source}
                  value={source}
                  onChange={(event) => choose(event.target.value)}
                >
                  {inboxes.map((name) => (
                    <option key={name}>{name}</option>
                  ))}
                </select>
              )}
            </Composer>
          )
        }}
      </Loaded>
    </Dialog>
  )
}
