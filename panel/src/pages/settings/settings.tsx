import { LogOut } from 'lucide-react'
import { call } from '../../api/client.ts'
import { queryClient, useRead } from '../../api/queries.ts'
import { Button } from '../../components/button.tsx'
import { Loaded } from '../../components/loaded.tsx'
import { Page, Tabs } from '../../components/page.tsx'
import { toastError } from '../../components/toasts.tsx'
import { common } from '../../language/terms.ts'
import { words } from '../../language/words.ts'
import { History, Version } from './history.tsx'
import { PolicyForm } from './policy-form.tsx'
import { PromptsForm } from './prompts-form.tsx'
import { SourcesForm } from './sources-form.tsx'
import './settings.css'

const t = words({
  policy: ['Policy', '策略'],
  history: ['Policy history', '策略历史'],
  sources: ['Sources', '来源'],
  prompts: ['Prompt text', '提示词'],
  signOut: ['Sign out', '退出登录'],
  file: [
    (file: string) =>
      `Saving edits ${file} and keeps its comments. Commands and the names of secrets are changed in that file only.`,
    (file: string) => `保存到 ${file}，并保留其中的注释。命令和密钥的变量名只能在该文件中修改。`,
  ],
})

const TABS = ['policy', 'history', 'sources', 'prompts'] as const

async function signOut(): Promise<void> {
  await call('POST /api/sign-out', {})
  sessionStorage.clear()
  await queryClient.resetQueries()
}

export default function Settings({ tab, version }: { tab?: string; version?: string }) {
  const current = TABS.find((each) => each === tab) ?? 'policy'
  return (
    <Page
      narrow
      title={common.settings}
      actions={
        <Button look="ghost" icon={LogOut} onClick={() => void signOut().catch(toastError)}>
          {t.signOut}
        </Button>
      }
    >
      <Tabs tabs={TABS.map((each) => ({ href: `/settings/${each}`, label: t[each], current: each === current }))} />
      {current !== 'history' ? <Form tab={current} /> : version ? <Version version={version} /> : <History />}
    </Page>
  )
}

const FORMS = { policy: PolicyForm, sources: SourcesForm, prompts: PromptsForm }

function Form({ tab }: { tab: keyof typeof FORMS }) {
  const Fields = FORMS[tab]
  return (
    <Loaded query={useRead('GET /api/settings', {})}>
      {(settings) => (
        <>
          <Fields settings={settings} />
          <p className="muted small">{t.file(settings.file)}</p>
        </>
      )}
    </Loaded>
  )
}
